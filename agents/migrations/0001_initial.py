import agents.providers.models
import agents.triggers.cron
import django.core.validators
import django.utils.timezone
import policies.base.fields
import policies.outbound
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Action',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('type', models.CharField(choices=[('annotate', 'Annotate the incident'), ('create_task', 'Create a task'), ('notify', 'Notify a channel'), ('email', 'E-mail a roster'), ('save_report', 'Save a report'), ('enrich', 'Enrich the pending notification')], default='annotate', max_length=24)),
                ('title', models.CharField(blank=True, help_text="Empty for the incident's title.", max_length=255)),
                ('instruction', models.TextField(blank=True, help_text='One more model call then writes its text. Empty to use the answer.', max_length=4000)),
                ('ask_approval', models.BooleanField(default=False, help_text='The run pauses here until an editor approves.', verbose_name='ask first')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Agent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('temperature', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(2)])),
                ('max_reply_tokens', models.PositiveIntegerField(blank=True, help_text='In tokens.', null=True, validators=[django.core.validators.MinValueValidator(1)], verbose_name='largest reply')),
                ('reasoning', models.CharField(blank=True, help_text='The reasoning effort, such as low or high.', max_length=16)),
                ('privacy_input', models.CharField(choices=[('block', 'Block'), ('mask', 'Mask'), ('unprotected', 'Unprotected')], default='mask', help_text='Personal data in what goes to the model.', max_length=12, verbose_name='input')),
                ('privacy_output', models.CharField(choices=[('block', 'Block'), ('mask', 'Mask'), ('unprotected', 'Unprotected')], default='mask', help_text='Personal data in what the model writes.', max_length=12, verbose_name='output')),
                ('built_in', models.BooleanField(default=False, editable=False)),
                ('description', models.TextField(blank=True, max_length=1000)),
                ('prompt', models.TextField(help_text='What the agent is for, and how it should go about it.', max_length=16384)),
                ('enabled', models.BooleanField(default=True)),
                ('model', models.CharField(blank=True, help_text="Empty for the provider's default.", max_length=255)),
                ('lookups', policies.base.fields.TextListField(blank=True, default=list, help_text='What it may look up in Firstwatch itself.')),
                ('regions', models.JSONField(blank=True, default=dict, help_text='For each AWS connection: {"SLUG": {"default": "eu-west-1", "allowed": ["eu-west-1"]}}.', verbose_name='AWS regions')),
                ('memory_keep', models.BooleanField(default=False, help_text='A run may keep one, for later incidents.', verbose_name='keep conclusions')),
                ('memory_search', models.BooleanField(default=False, help_text='Those that any agent of the project has kept.', verbose_name='search conclusions')),
                ('trust', models.CharField(choices=[('manual', 'Manual'), ('supervised', 'Supervised'), ('autonomous', 'Autonomous')], default='manual', help_text='Counts in the mode by trust.', max_length=12)),
                ('runbook_mode', models.CharField(choices=[('suggest', 'Suggest'), ('by_trust', 'By trust')], default='suggest', help_text='With suggest, a person approves every runbook.', max_length=12)),
                ('pipeline_mode', models.CharField(choices=[('ask', 'Ask'), ('auto_apply', 'Auto-apply')], default='ask', help_text='For the pipeline rules that it proposes.', max_length=12)),
                ('duties', policies.base.fields.TextListField(blank=True, default=list, help_text='The duties that a policy may assign to it.')),
                ('related_items', models.PositiveSmallIntegerField(default=0, help_text='The most to show from the same policy.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(50)], verbose_name='related incidents')),
                ('related_look_back', models.PositiveIntegerField(default=7, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)], verbose_name='looking back')),
                ('related_unit', models.CharField(choices=[('minutes', 'Minutes'), ('hours', 'Hours'), ('days', 'Days')], default='days', max_length=8, verbose_name='unit')),
                ('detection_items', models.PositiveSmallIntegerField(default=0, help_text='The most to show of each incident, with their rules.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='detection events')),
                ('max_turns', models.PositiveSmallIntegerField(default=8, help_text='On the last one it must answer.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(200)], verbose_name='turns')),
                ('max_seconds', models.PositiveIntegerField(default=600, help_text='Time queued or pending does not count.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(86400)], verbose_name='seconds')),
                ('max_tokens', models.PositiveIntegerField(default=3000000, help_text='Sent and received, over all turns.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000)], verbose_name='tokens')),
                ('max_concurrent', models.PositiveIntegerField(default=3, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='runs at once')),
                ('when_full', models.CharField(choices=[('queue', 'Queue'), ('discard', 'Discard')], default='queue', max_length=8, verbose_name='beyond that')),
                ('max_wait_seconds', models.PositiveBigIntegerField(blank=True, help_text='For triggered runs. Empty for no limit.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000000)], verbose_name='longest wait in seconds')),
                ('rate_runs', models.PositiveBigIntegerField(blank=True, help_text='Empty for no limit.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000)], verbose_name='runs in a period')),
                ('rate_minutes', models.PositiveIntegerField(default=60, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(527040)], verbose_name='period in minutes')),
                ('budget_tokens', models.PositiveBigIntegerField(blank=True, help_text='Empty for no limit.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000000000)], verbose_name='tokens in a window')),
                ('budget_hours', models.PositiveSmallIntegerField(default=1, validators=[agents.providers.models.validate_budget_hours], verbose_name='window in hours')),
                ('monthly_tokens', models.PositiveBigIntegerField(blank=True, help_text='Empty for no limit.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000000000)], verbose_name='tokens in a month')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='AgentGrant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Memory',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('agent_slug', models.CharField(editable=False, help_text='Outlives the agent.', max_length=64)),
                ('run_id', models.PositiveBigIntegerField(editable=False, null=True, unique=True)),
                ('symptoms', models.TextField(max_length=2000)),
                ('cause', models.TextField(max_length=2000)),
                ('confidence', models.CharField(choices=[('confirmed', 'Confirmed'), ('likely', 'Likely'), ('inconclusive', 'Inconclusive')], max_length=12)),
                ('ruled_out', models.TextField(blank=True, max_length=2000)),
                ('fix', models.TextField(blank=True, max_length=2000)),
                ('services', policies.base.fields.TextListField(blank=True, default=list)),
                ('wrong', models.BooleanField(default=False, help_text='One that is marked wrong is never offered to an agent.')),
                ('corrected_by', models.CharField(blank=True, editable=False, max_length=255)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('known_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, help_text='When it was kept or corrected.')),
            ],
            options={
                'verbose_name_plural': 'memories',
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='MemoryWord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('word', models.CharField(max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name='Provider',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('temperature', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(2)])),
                ('max_reply_tokens', models.PositiveIntegerField(blank=True, help_text='In tokens.', null=True, validators=[django.core.validators.MinValueValidator(1)], verbose_name='largest reply')),
                ('reasoning', models.CharField(blank=True, help_text='The reasoning effort, such as low or high.', max_length=16)),
                ('kind', models.CharField(choices=[('openai', 'OpenAI'), ('azure', 'Azure OpenAI'), ('anthropic', 'Anthropic'), ('gemini', 'Gemini'), ('deepseek', 'DeepSeek'), ('kimi', 'Kimi'), ('ollama', 'Ollama'), ('vllm', 'vLLM'), ('llama_cpp', 'llama.cpp'), ('openai_compatible', 'Other, compatible with OpenAI')], default='openai_compatible', max_length=20)),
                ('base_url', models.CharField(blank=True, help_text="Empty for the vendor's usual one.", max_length=500, validators=[policies.outbound.validate_url], verbose_name='address')),
                ('api', models.CharField(choices=[('chat', 'Chat Completions'), ('responses', 'Responses')], default='chat', help_text="OpenAI's newer models reason with tools only by Responses.", max_length=10, verbose_name='API')),
                ('api_key', policies.base.fields.SecretField(blank=True, verbose_name='API key')),
                ('headers', policies.base.fields.SecretMapField(blank=True, default=dict, help_text='One a line, as name: value.', verbose_name='extra headers')),
                ('is_default', models.BooleanField(default=False, help_text='For the built-in agents. If none is, the oldest serves.', verbose_name="the project's default")),
                ('default_model', models.CharField(blank=True, max_length=255)),
                ('models_served', policies.base.fields.TextListField(blank=True, default=list, editable=False)),
                ('context_window', models.PositiveIntegerField(default=128000, help_text='In tokens.', validators=[django.core.validators.MinValueValidator(8000)])),
                ('input_price', models.DecimalField(blank=True, decimal_places=4, help_text='For a million tokens.', max_digits=10, null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('output_price', models.DecimalField(blank=True, decimal_places=4, help_text='For a million tokens.', max_digits=10, null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('budget_tokens', models.PositiveBigIntegerField(blank=True, default=20000000, help_text='Shared by all its agents. Empty for no limit.', null=True, verbose_name='tokens')),
                ('budget_hours', models.PositiveSmallIntegerField(default=1, validators=[agents.providers.models.validate_budget_hours], verbose_name='window in hours')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Skill',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('description', models.TextField(help_text='When it is relevant. Agents are shown this.', max_length=1024)),
                ('text', models.TextField(help_text='Markdown. An agent reads it once it loads the skill.', max_length=65536)),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Trigger',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('when', models.CharField(choices=[('incident_created', 'An incident is created'), ('incident_resolved', 'An incident is resolved'), ('incident_reopened', 'An incident is reopened'), ('incident_escalated', 'An incident is escalated'), ('signal', 'A source sends an event'), ('schedule', 'On a schedule'), ('tag_condition', 'A reading crosses a threshold'), ('patrol', 'On patrol'), ('notification_stage', 'An analysis stage is reached'), ('duty', 'Its duty comes up')], default='incident_created', max_length=24)),
                ('tag', models.CharField(blank=True, help_text='For incidents, an optional branch such as plant/tanks. For a reading, its path or service/metric.', max_length=255, verbose_name='tag path')),
                ('min_severity', models.PositiveSmallIntegerField(blank=True, choices=[(1, 'Critical'), (2, 'High'), (3, 'Medium'), (4, 'Low'), (5, 'Info')], help_text='Empty for any.', null=True, verbose_name='least severity')),
                ('new_patterns', models.BooleanField(default=False, help_text='Otherwise every event of the source starts a run.', verbose_name='only new log patterns')),
                ('cron', models.CharField(blank=True, help_text="Five fields, in the project's time zone: 0 9 * * 1-5 is nine o'clock on weekdays.", max_length=255, validators=[agents.triggers.cron.validate_cron], verbose_name='cron line')),
                ('operator', models.CharField(blank=True, choices=[('>', '>'), ('>=', '>='), ('<', '<'), ('<=', '<='), ('==', '=='), ('!=', '!=')], max_length=2, verbose_name='comparison')),
                ('threshold', models.FloatField(blank=True, null=True)),
                ('hold_off_minutes', models.PositiveIntegerField(blank=True, help_text='How long it stays quiet after firing. Empty for 15.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(527040)], verbose_name='hold-off in minutes')),
                ('every_minutes', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(527040)], verbose_name='minutes between patrols')),
                ('stage', models.PositiveSmallIntegerField(blank=True, help_text="The analysis stage's place in the policy, from 1.", null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)])),
                ('duty', models.CharField(blank=True, choices=[('triage', 'Triage'), ('diagnose', 'Diagnose'), ('execute', 'Execute'), ('review', 'Review')], max_length=12)),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
    ]
