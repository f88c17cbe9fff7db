import approvals.models
import approvals.runbooks.steps
import django.core.validators
import django.utils.timezone
import policies.base.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Approval',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(help_text='Such as runbook or action.', max_length=32)),
                ('title', models.CharField(max_length=255)),
                ('details', models.TextField(blank=True, help_text='Markdown for whoever decides.')),
                ('finding', models.TextField(blank=True, help_text='The answer that led to it, if the run had answered.')),
                ('payload', models.JSONField(default=dict, help_text='Exactly what would be done.')),
                ('run_id', models.PositiveBigIntegerField(db_index=True, null=True)),
                ('proposed_by', models.CharField(max_length=160)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('expires_at', models.DateTimeField(default=approvals.models.lapse_time)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('expired', 'Expired'), ('withdrawn', 'Withdrawn')], default='pending', max_length=12)),
                ('automatic', models.BooleanField(default=False, help_text='A setting let it through, and nobody was asked.')),
                ('decided_by', models.CharField(blank=True, max_length=160)),
                ('decided_at', models.DateTimeField(null=True)),
                ('reason', models.TextField(blank=True, help_text='Why it was decided so.')),
                ('outcome', models.CharField(blank=True, choices=[('queued', 'Queued'), ('running', 'Running'), ('waiting', 'Waiting'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('unknown', 'Unknown')], help_text='Of its execution, if it has one.', max_length=12)),
                ('result', models.TextField(blank=True, help_text='The outcome in words.')),
                ('finished_at', models.DateTimeField(null=True)),
                ('due_at', models.DateTimeField(help_text="When a worker next looks at it; if running, the lease's end.", null=True)),
                ('claims', models.PositiveIntegerField(default=0, help_text='Only the latest claim may write.')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField(help_text="Its place in the plan's steps, from 0.")),
                ('state', models.CharField(choices=[('running', 'Running'), ('waiting', 'Waiting'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('unknown', 'Unknown')], default='running', max_length=12)),
                ('note', models.TextField(blank=True, help_text='What happened, in a sentence.')),
                ('output', models.TextField(blank=True, help_text='Without credentials and card numbers.')),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(null=True)),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Override',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('target_role', models.CharField(max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
            ],
            options={
                'ordering': ['runbook__slug', 'target_role'],
            },
        ),
        migrations.CreateModel(
            name='Parameter',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Steps use it as {{name}}.', max_length=40, validators=[django.core.validators.RegexValidator('^[a-z][a-z0-9_]*\\Z', 'Use lower-case letters, digits and _.')])),
                ('type', models.CharField(choices=[('name', 'Name'), ('integer', 'Integer'), ('number', 'Number'), ('boolean', 'Boolean'), ('choice', 'Choice'), ('text', 'Text')], default='name', help_text='A text cannot be used in a command or a path.', max_length=8)),
                ('description', models.CharField(blank=True, help_text='Agents are shown this.', max_length=255)),
                ('choices', policies.base.fields.TextListField(blank=True, default=list, help_text='For a choice.')),
                ('minimum', models.FloatField(default=0, help_text='For an integer or a number.')),
                ('maximum', models.FloatField(default=1000000)),
                ('default', models.CharField(blank=True, help_text='Empty if the agent must give a value.', max_length=1000)),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Runbook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('description', models.TextField(blank=True, help_text='When to use it. Agents are shown this.', max_length=1000)),
                ('enabled', models.BooleanField(default=True)),
                ('risk', models.CharField(choices=[('none', 'None'), ('low', 'Low'), ('medium', 'Medium'), ('high', 'High')], default='high', help_text='Medium and high always ask, unless overridden.', max_length=8)),
                ('version', models.PositiveIntegerField(default=1, editable=False)),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='RunbookGrant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='RunbookStep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('phase', models.CharField(choices=[('pre_check', 'Pre-check'), ('step', 'Step'), ('post_check', 'Post-check'), ('rollback', 'Rollback')], default='step', max_length=12)),
                ('type', models.CharField(choices=[('http', 'HTTP request'), ('ssh', 'SSH command'), ('manual', 'Manual step')], max_length=8)),
                ('method', models.CharField(choices=[('get', 'get'), ('post', 'post'), ('put', 'put'), ('patch', 'patch'), ('delete', 'delete')], default='get', max_length=8)),
                ('path', models.CharField(blank=True, help_text='Such as /services/{{service}}/restart.', max_length=1000)),
                ('query', policies.base.fields.TextMapField(blank=True, default=dict)),
                ('body', models.TextField(blank=True, help_text='JSON, such as {"size": "{{size}}"}.', max_length=20000, validators=[approvals.runbooks.steps.validate_json])),
                ('command', models.TextField(blank=True, help_text='Such as systemctl restart {{service}}.', max_length=4000)),
                ('instructions', models.TextField(blank=True, help_text='What a person is to do.', max_length=4000)),
                ('expect', models.CharField(blank=True, help_text='It fails unless its answer holds these words.', max_length=255)),
                ('timeout_seconds', models.PositiveSmallIntegerField(default=60, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3600)])),
                ('retry_seconds', models.PositiveSmallIntegerField(default=0, help_text='For a check: how long to keep trying.', validators=[django.core.validators.MaxValueValidator(3600)])),
            ],
            options={
                'verbose_name': 'step',
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Suggestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('run_id', models.PositiveBigIntegerField(unique=True)),
                ('plan', models.JSONField()),
                ('reason', models.TextField()),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Target',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('role', models.CharField(help_text='What it is for, such as web or db.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('mode', models.CharField(choices=[('shadow', 'Shadow'), ('live', 'Live')], default='shadow', help_text='On a shadow target everything waits for approval.', max_length=8)),
                ('host', models.CharField(blank=True, help_text='Empty if no runbook uses SSH on it.', max_length=255)),
                ('port', models.PositiveIntegerField(default=22, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(65535)])),
                ('username', models.CharField(blank=True, max_length=64)),
                ('host_key', models.TextField(blank=True, help_text='The line in its /etc/ssh/ssh_host_ed25519_key.pub. No other is accepted.', max_length=4000)),
                ('private_key', policies.base.fields.SecretField(blank=True, help_text='The key to sign in with, without a passphrase.', max_length=16384)),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
    ]
