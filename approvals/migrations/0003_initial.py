import approvals.runbooks.models
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('auth', '0012_alter_user_first_name_max_length'),
        ('incidents', '0002_initial'),
        ('policies', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='approval',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='attempt',
            name='approval',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='attempts', to='approvals.approval'),
        ),
        migrations.AddField(
            model_name='override',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='parameter',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='runbook',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='parameter',
            name='runbook',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='parameters', to='approvals.runbook'),
        ),
        migrations.AddField(
            model_name='override',
            name='runbook',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='overrides', to='approvals.runbook'),
        ),
        migrations.AddField(
            model_name='runbookgrant',
            name='content_object',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='approvals.runbook'),
        ),
        migrations.AddField(
            model_name='runbookgrant',
            name='permission',
            field=models.ForeignKey(default=approvals.runbooks.models.may_change_runbook, on_delete=django.db.models.deletion.CASCADE, to='auth.permission'),
        ),
        migrations.AddField(
            model_name='runbookgrant',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='runbook',
            name='editors',
            field=models.ManyToManyField(blank=True, help_text='Members who may edit this one runbook, whatever their role.', related_name='+', through='approvals.RunbookGrant', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='runbookstep',
            name='connection',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='incidents.connection'),
        ),
        migrations.AddField(
            model_name='runbookstep',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='runbookstep',
            name='runbook',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='approvals.runbook'),
        ),
        migrations.AddField(
            model_name='suggestion',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='target',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='runbook',
            name='targets',
            field=models.ManyToManyField(blank=True, help_text='Where it may run. With none it always asks.', to='approvals.target'),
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
            model_name='attempt',
            constraint=models.UniqueConstraint(fields=('approval', 'position'), name='one_attempt_a_step'),
        ),
        migrations.AddConstraint(
            model_name='override',
            constraint=models.UniqueConstraint(fields=('runbook', 'target_role'), name='one_override_a_pair', violation_error_message='That override exists already.'),
        ),
        migrations.AlterUniqueTogether(
            name='runbookgrant',
            unique_together={('user', 'permission', 'content_object')},
        ),
        migrations.AddConstraint(
            model_name='target',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='approvals_target_slug'),
        ),
        migrations.AddConstraint(
            model_name='runbook',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='approvals_runbook_slug'),
        ),
    ]
