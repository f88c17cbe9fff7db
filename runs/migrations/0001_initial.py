import django.db.models.deletion
import django.utils.timezone
import policies.base.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('agents', '0002_initial'),
        ('contenttypes', '0002_remove_content_type_name'),
        ('incidents', '0002_initial'),
        ('policies', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Also the name of its django-q2 queue.', max_length=255, unique=True)),
                ('kind', models.CharField(max_length=8)),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Backtest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.JSONField(help_text='The prompt, provider, model and skills that the agent had.')),
                ('after', models.JSONField(help_text='Those that were tried.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('saved_at', models.DateTimeField(help_text='When the change was saved to the agent.', null=True)),
                ('agent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='backtests', to='agents.agent')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('started_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Finding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('author', models.CharField(max_length=255)),
                ('by_model', models.BooleanField(default=True)),
                ('published', models.BooleanField(default=False, help_text='Shown on its incident.')),
                ('text', models.TextField()),
                ('confidence', models.CharField(blank=True, choices=[('confirmed', 'Confirmed'), ('likely', 'Likely'), ('inconclusive', 'Inconclusive')], max_length=12)),
                ('doubt', models.TextField(blank=True, help_text='Why it is not grounded, if it is not.')),
                ('evidence', models.JSONField(default=list, help_text='What it cites: label, name, text and quotes.')),
                ('brief', models.JSONField(default=dict, help_text="The brief's text and data.")),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('incident', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='findings', to='incidents.incident')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Grade',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('verdict', models.CharField(choices=[('right', 'Right'), ('partly', 'Partly'), ('wrong', 'Wrong')], max_length=8)),
                ('true_cause', models.TextField(blank=True, max_length=4000)),
                ('graded_by', models.CharField(max_length=150)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finding', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='grade', to='runs.finding')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('agent', 'Agent'), ('question', 'Question'), ('dry', 'Dry run')], default='agent', max_length=8)),
                ('agent_slug', models.CharField(help_text='Outlives the agent.', max_length=64)),
                ('subject', models.TextField(blank=True, help_text='The trigger or the goal, for a run that has no incident.')),
                ('cause', models.CharField(help_text='What started it, in words.', max_length=255)),
                ('purpose', models.CharField(blank=True, help_text='Such as patrol or duty:triage. Tools may go by it.', max_length=40)),
                ('triggered', models.BooleanField(default=False)),
                ('severity', models.PositiveSmallIntegerField(choices=[(1, 'Critical'), (2, 'High'), (3, 'Medium'), (4, 'Low'), (5, 'Info')], default=3)),
                ('only_if_open', models.BooleanField(default=False, help_text='Skipped if its incident resolves before it starts.')),
                ('definition', models.JSONField(help_text="The agent's settings, frozen at the start.", null=True)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('pending', 'Pending'), ('completed', 'Completed'), ('degraded', 'Degraded'), ('failed', 'Failed'), ('skipped', 'Skipped'), ('blocked', 'Blocked'), ('cancelled', 'Cancelled'), ('rejected', 'Rejected'), ('approval_timed_out', 'Approval timed out')], default='queued', max_length=20)),
                ('reason', models.TextField(blank=True)),
                ('answer', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('ended_at', models.DateTimeField(null=True)),
                ('seconds', models.FloatField(default=0, help_text='Time at work: not queued, pending or down.')),
                ('turns', models.PositiveSmallIntegerField(default=0)),
                ('tokens', models.PositiveBigIntegerField(default=0)),
                ('cost', models.FloatField(null=True)),
                ('accepted_at', models.DateTimeField(help_text='When it was counted against the rate limit.', null=True)),
                ('holds_slot', models.BooleanField(default=False)),
                ('token_limit', models.PositiveBigIntegerField(default=0)),
                ('reserved_in', models.JSONField(default=list, help_text='Ids of the budget windows that hold its reservation.')),
                ('in_flight', models.PositiveBigIntegerField(default=0, help_text='The estimate for a call of unknown outcome.')),
                ('due_at', models.DateTimeField(help_text="When a runner next looks at it; if running, the lease's end.", null=True)),
                ('claims', models.PositiveIntegerField(default=0, help_text='Only the latest claim may write.')),
                ('interruptions', models.PositiveSmallIntegerField(default=0, help_text='Crashes since its last saved reply.')),
                ('placeholders', policies.base.fields.SecretMapField(default=dict)),
                ('agent', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='runs', to='agents.agent')),
                ('incident', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='incidents.incident')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('replays', models.ForeignKey(help_text='In a backtest.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
                ('started_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
                ('trigger', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, to='agents.trigger')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Report',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=255)),
                ('author', models.CharField(max_length=255)),
                ('text', models.TextField()),
                ('doubt', models.TextField(blank=True, help_text="Why its run's answer is not grounded, if it is not.")),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('incident', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='reports', to='incidents.incident')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='reports', to='runs.run')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Replay',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('pending', 'Pending'), ('completed', 'Completed'), ('degraded', 'Degraded'), ('failed', 'Failed'), ('skipped', 'Skipped'), ('blocked', 'Blocked'), ('cancelled', 'Cancelled'), ('rejected', 'Rejected'), ('approval_timed_out', 'Approval timed out')], default='queued', max_length=20)),
                ('reason', models.TextField(blank=True)),
                ('answer', models.TextField(blank=True)),
                ('evidence', models.JSONField(default=list)),
                ('turns', models.PositiveSmallIntegerField(default=0)),
                ('tokens', models.PositiveBigIntegerField(default=0)),
                ('not_recorded', models.PositiveIntegerField(default=0, help_text='Calls that could not go back in time.')),
                ('backtest', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='replays', to='runs.backtest')),
                ('original', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
                ('run', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.run')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Output',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('object_id', models.PositiveBigIntegerField()),
                ('content_type', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='contenttypes.contenttype')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outputs', to='runs.run')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Insight',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=255)),
                ('text', models.TextField(editable=False)),
                ('saved_by', models.CharField(editable=False, max_length=255)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('run', models.OneToOneField(editable=False, on_delete=django.db.models.deletion.CASCADE, related_name='insight', to='runs.run')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.AddField(
            model_name='finding',
            name='run',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='finding', to='runs.run'),
        ),
        migrations.CreateModel(
            name='Duty',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(choices=[('triage', 'Triage'), ('diagnose', 'Diagnose'), ('execute', 'Execute'), ('review', 'Review')], max_length=12)),
                ('agent_name', models.CharField(max_length=255)),
                ('status', models.CharField(choices=[('under_way', 'Under way'), ('done', 'Done'), ('stopped', 'Stopped')], default='under_way', max_length=12)),
                ('verdict', models.CharField(blank=True, help_text='A severity or noise; how the runbook ended; resolve or escalate.', max_length=12)),
                ('reason', models.TextField(blank=True, help_text="The agent's reason for its verdict.")),
                ('outcome', models.TextField(blank=True, help_text='What came of the duty, or why it stopped.')),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('resumes', models.BooleanField(default=False, help_text='It goes on by itself if the incident reopens or escalates.')),
                ('incident', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='duties', to='incidents.incident')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('run', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='duty', to='runs.run')),
            ],
            options={
                'verbose_name_plural': 'duties',
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
            ],
            options={
                'ordering': ['-pk'],
                'proxy': True,
                'base_manager_name': 'objects',
                'indexes': [],
                'constraints': [],
            },
            bases=('runs.run',),
        ),
        migrations.CreateModel(
            name='Spend',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=100)),
                ('ends_at', models.DateTimeField()),
                ('tokens', models.BigIntegerField(default=0)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
        ),
        migrations.CreateModel(
            name='Step',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('system', 'Instructions'), ('context', 'Context'), ('reply', 'Reply'), ('result', 'Result'), ('reminder', 'Reminder'), ('answer', 'Answer'), ('action', 'Action')], max_length=8)),
                ('label', models.CharField(blank=True, help_text='E1, E2 and so on, for what may be cited.', max_length=8)),
                ('name', models.CharField(blank=True, help_text="A block's title, a tool's or an action's name.", max_length=255)),
                ('text', models.TextField(blank=True)),
                ('detail', models.JSONField(default=dict)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='runs.run')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='TriggerState',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('basis', models.TextField(help_text='The settings that this state is for. It starts afresh when they change.')),
                ('due_at', models.DateTimeField(db_index=True, help_text="A schedule's or a patrol's next firing.", null=True)),
                ('armed', models.BooleanField(default=True, help_text='The reading has been on the quiet side since the last firing.')),
                ('read_at', models.DateTimeField(help_text='The time of the latest reading.', null=True)),
                ('fired_at', models.DateTimeField(null=True)),
                ('learn_before', models.DateTimeField(help_text='Log lines before this are still to be learnt.', null=True)),
                ('learnt', models.PositiveIntegerField(default=0, help_text='How many stored log lines it has read.')),
                ('trigger', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='state', to='agents.trigger')),
            ],
        ),
        migrations.CreateModel(
            name='SeenPattern',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=32)),
                ('state', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='runs.triggerstate')),
            ],
        ),
        migrations.CreateModel(
            name='Usage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('month', models.DateField()),
                ('agent_slug', models.CharField(max_length=64)),
                ('kind', models.CharField(max_length=8)),
                ('runs', models.PositiveIntegerField(default=0)),
                ('metered', models.PositiveIntegerField(default=0)),
                ('dropped', models.PositiveIntegerField(default=0, help_text='Firings beyond the limit on triggered runs.')),
                ('tokens', models.PositiveBigIntegerField(default=0)),
                ('cost', models.FloatField(default=0)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['-month', 'kind', 'agent_slug'],
            },
        ),
        migrations.CreateModel(
            name='WantedBrief',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('why', models.TextField()),
                ('agent', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='agents.agent')),
                ('incident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='incidents.incident')),
            ],
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='run_due'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['project', 'kind'], name='runs_run_project_3c558b_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['project', 'status', 'kind'], name='runs_run_project_984cb0_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['agent', 'kind', 'created_at', 'status', 'tokens', 'seconds', 'incident'], name='runs_run_agent_i_72b891_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['created_at'], name='runs_run_created_4feab1_idx'),
        ),
        migrations.AddIndex(
            model_name='output',
            index=models.Index(fields=['content_type', 'object_id'], name='runs_output_content_9a82d0_idx'),
        ),
        migrations.AddConstraint(
            model_name='duty',
            constraint=models.UniqueConstraint(fields=('incident', 'name'), name='one_row_a_duty'),
        ),
        migrations.AddConstraint(
            model_name='spend',
            constraint=models.UniqueConstraint(fields=('project', 'ends_at', 'key'), name='one_row_a_window'),
        ),
        migrations.AddConstraint(
            model_name='step',
            constraint=models.UniqueConstraint(fields=('run', 'position'), name='one_step_a_position'),
        ),
        migrations.AddConstraint(
            model_name='seenpattern',
            constraint=models.UniqueConstraint(fields=('state', 'digest'), name='one_row_a_pattern'),
        ),
        migrations.AddConstraint(
            model_name='usage',
            constraint=models.UniqueConstraint(fields=('project', 'month', 'agent_slug', 'kind'), name='one_row_a_month'),
        ),
    ]
