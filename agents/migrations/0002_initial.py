import agents.models
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('agents', '0001_initial'),
        ('approvals', '0002_initial'),
        ('auth', '0012_alter_user_first_name_max_length'),
        ('incidents', '0002_initial'),
        ('policies', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='action',
            name='channel',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='policies.channel'),
        ),
        migrations.AddField(
            model_name='action',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='action',
            name='roster',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='policies.roster'),
        ),
        migrations.AddField(
            model_name='agent',
            name='connections',
            field=models.ManyToManyField(blank=True, to='incidents.connection'),
        ),
        migrations.AddField(
            model_name='agent',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='agent',
            name='runbooks',
            field=models.ManyToManyField(blank=True, help_text='It can suggest these, and never run one itself.', to='approvals.runbook'),
        ),
        migrations.AddField(
            model_name='agent',
            name='service_account',
            field=models.ForeignKey(blank=True, help_text='Empty for an account of its own.', null=True, on_delete=django.db.models.deletion.RESTRICT, to='policies.serviceaccount'),
        ),
        migrations.AddField(
            model_name='agent',
            name='sources',
            field=models.ManyToManyField(blank=True, to='incidents.source'),
        ),
        migrations.AddField(
            model_name='action',
            name='agent',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='actions', to='agents.agent'),
        ),
        migrations.AddField(
            model_name='agentgrant',
            name='content_object',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='agents.agent'),
        ),
        migrations.AddField(
            model_name='agentgrant',
            name='permission',
            field=models.ForeignKey(default=agents.models.may_change_agent, on_delete=django.db.models.deletion.CASCADE, to='auth.permission'),
        ),
        migrations.AddField(
            model_name='agentgrant',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='agent',
            name='editors',
            field=models.ManyToManyField(blank=True, help_text='Members who may edit this one agent, whatever their role.', related_name='+', through='agents.AgentGrant', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='memory',
            name='agent',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, to='agents.agent'),
        ),
        migrations.AddField(
            model_name='memory',
            name='incident',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='memories', to='incidents.incident'),
        ),
        migrations.AddField(
            model_name='memory',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='memoryword',
            name='memory',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='words', to='agents.memory'),
        ),
        migrations.AddField(
            model_name='memoryword',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='provider',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='agent',
            name='provider',
            field=models.ForeignKey(blank=True, help_text="Empty for the project's default.", null=True, on_delete=django.db.models.deletion.RESTRICT, to='agents.provider'),
        ),
        migrations.AddField(
            model_name='skill',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='agent',
            name='skills',
            field=models.ManyToManyField(blank=True, to='agents.skill'),
        ),
        migrations.AddField(
            model_name='trigger',
            name='agent',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='triggers', to='agents.agent'),
        ),
        migrations.AddField(
            model_name='trigger',
            name='policy',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='triggers', to='policies.policy'),
        ),
        migrations.AddField(
            model_name='trigger',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='trigger',
            name='source',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='triggers', to='incidents.source'),
        ),
        migrations.AlterUniqueTogether(
            name='agentgrant',
            unique_together={('user', 'permission', 'content_object')},
        ),
        migrations.AddIndex(
            model_name='memoryword',
            index=models.Index(fields=['project', 'word', 'memory'], name='agents_memo_project_10a008_idx'),
        ),
        migrations.AddConstraint(
            model_name='provider',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='agents_provider_slug'),
        ),
        migrations.AddConstraint(
            model_name='skill',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='agents_skill_slug'),
        ),
        migrations.AddConstraint(
            model_name='agent',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='agents_agent_slug'),
        ),
    ]
