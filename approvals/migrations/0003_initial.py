import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('policies', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='approval',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='runbook',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddIndex(
            model_name='approval',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='approval_due'),
        ),
        migrations.AddIndex(
            model_name='approval',
            index=models.Index(fields=['status', 'expires_at'], name='approvals_a_status_5e60dd_idx'),
        ),
        migrations.AddIndex(
            model_name='approval',
            index=models.Index(fields=['outcome'], name='approvals_a_outcome_42d3b4_idx'),
        ),
        migrations.AddConstraint(
            model_name='runbook',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='approvals_runbook_slug'),
        ),
    ]
