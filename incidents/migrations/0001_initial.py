import django.core.validators
import django.utils.timezone
import incidents.connections.rules
import incidents.formats.mapped
import incidents.formats.protocol
import incidents.register.models
import policies.base.fields
import policies.routing.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('why', models.CharField(help_text='Why it joined its incident, or has none.', max_length=500)),
                ('fingerprint', models.CharField(max_length=32)),
                ('status', models.CharField(choices=[('firing', 'Firing'), ('resolved', 'Resolved')], max_length=8)),
                ('title', models.CharField(max_length=255)),
                ('severity', models.PositiveSmallIntegerField(choices=[(1, 'Critical'), (2, 'High'), (3, 'Medium'), (4, 'Low'), (5, 'Info')])),
                ('original_severity', models.CharField(blank=True, max_length=255)),
                ('labels', models.JSONField(default=dict)),
                ('annotations', models.JSONField(default=dict)),
                ('rule', models.TextField(blank=True, help_text='The rule that fired it.')),
                ('link', models.TextField(blank=True)),
                ('starts_at', models.DateTimeField(help_text="By the sender's clock; it only tells episodes apart.", null=True)),
                ('first_seen', models.DateTimeField(default=django.utils.timezone.now)),
                ('last_seen', models.DateTimeField(default=django.utils.timezone.now)),
                ('resolved_at', models.DateTimeField(null=True)),
                ('expires_at', models.DateTimeField(help_text='When it ends by itself, unless it is repeated.', null=True)),
                ('lapse', models.CharField(blank=True, choices=[('stale', 'went stale, after 24 hours without a repeat'), ('expired', 'was not repeated in time'), ('quiet', "stayed quiet for the policy's period"), ('moved', 'went on firing after its incident was resolved')], help_text="Why it ends, or ended, without its sender's word.", max_length=8)),
                ('muted', models.BooleanField(default=False)),
                ('muted_until', models.DateTimeField(null=True)),
                ('waits_in', models.CharField(help_text='Its group, while the policy waits.', max_length=32, null=True)),
                ('occurrences', models.JSONField(default=list, help_text='Recent times, while a policy waits or for a heartbeat.')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('caller', models.CharField(help_text='A service, named as in its logs and metrics.', max_length=255)),
                ('callee', models.CharField(help_text='A service that it depends on.', max_length=255)),
            ],
            options={
                'ordering': ['caller', 'callee'],
            },
        ),
        migrations.CreateModel(
            name='Connection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('kind', models.CharField(choices=[('prometheus', 'Prometheus'), ('loki', 'Loki'), ('kubernetes', 'Kubernetes'), ('aws', 'AWS'), ('http', 'HTTP'), ('searxng', 'Web search (SearXNG)'), ('mcp', 'MCP server')], max_length=12)),
                ('description', models.TextField(blank=True, help_text='What it holds. Agents are shown this.', max_length=1000)),
                ('url', models.CharField(blank=True, help_text='Such as http://prometheus:9090. Empty for AWS itself.', max_length=500, validators=[incidents.connections.rules.validate_address], verbose_name='address')),
                ('ca_certificate', models.TextField(blank=True, help_text="In PEM form, if a private authority signed the server's certificate.", max_length=100000, validators=[incidents.connections.rules.validate_certificate], verbose_name='CA certificate')),
                ('token', policies.base.fields.SecretField(blank=True, help_text='Sent as a Bearer token. For AWS, the session token of a temporary key.', validators=[incidents.connections.rules.validate_one_line])),
                ('username', models.CharField(blank=True, help_text='For Basic authentication.', max_length=255)),
                ('password', policies.base.fields.SecretField(blank=True)),
                ('headers', policies.base.fields.SecretMapField(blank=True, default=dict, help_text='One a line, as name: value.', validators=[incidents.connections.rules.validate_headers], verbose_name='extra headers')),
                ('operations', policies.base.fields.TextListField(blank=True, default=list, help_text='What it may be asked to do.')),
                ('paths', policies.base.fields.TextListField(blank=True, default=list, help_text='HTTP: these paths, and all below them.', validators=[incidents.connections.rules.validate_paths])),
                ('namespaces', policies.base.fields.TextListField(blank=True, default=list, help_text='Kubernetes: only these. Empty for all.')),
                ('read_only_tools', policies.base.fields.TextListField(blank=True, default=list, help_text='MCP: the allowed tools that change nothing. Any other call waits for approval.', verbose_name='read-only tools')),
                ('open_to_built_in', models.BooleanField(default=False, help_text='Root cause, Triage and their briefs may then read it.', verbose_name='open to the built-in agents')),
                ('region', models.CharField(default='us-east-1', help_text='For verification and the built-in agents. A custom agent names its own.', max_length=40, validators=[incidents.connections.rules.validate_region])),
                ('access_key_id', policies.base.fields.SecretField(blank=True, validators=[incidents.connections.rules.validate_one_line], verbose_name='access key ID')),
                ('secret_access_key', policies.base.fields.SecretField(blank=True)),
                ('machine_credentials', models.BooleanField(default=False, help_text='Only a superuser may allow this.', verbose_name="use this machine's credentials")),
                ('suspended', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('pending', 'Pending verification'), ('active', 'Active'), ('suspended', 'Suspended')], default='pending', editable=False, max_length=10)),
                ('verified_at', models.DateTimeField(editable=False, null=True)),
                ('by_hand', models.BooleanField(default=False, editable=False, verbose_name='activated by hand')),
                ('problem', models.TextField(editable=False, help_text='Why the latest verification failed, if it did.')),
                ('tools', models.JSONField(default=dict, editable=False, help_text='What an MCP server offered when verified.')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Control',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ref', models.CharField(blank=True, help_text='Its own number, such as A.5.1 or R-12.', max_length=100, verbose_name='reference')),
                ('title', models.CharField(max_length=500)),
                ('text', models.TextField(blank=True, max_length=200000)),
                ('category', models.CharField(blank=True, max_length=255)),
                ('owner', models.CharField(blank=True, max_length=255)),
                ('review_due', models.DateField(blank=True, null=True)),
                ('folded', models.TextField(editable=False, help_text='What a search reads. SQLite folds the case of ASCII alone.')),
                ('status', models.CharField(choices=[('not_assessed', 'Not assessed'), ('not_implemented', 'Not implemented'), ('planned', 'Planned'), ('partial', 'Partly implemented'), ('implemented', 'Implemented'), ('not_applicable', 'Not applicable')], default='not_assessed', max_length=16)),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=32, unique=True)),
                ('kind', models.CharField(choices=[('page', 'Page'), ('note', 'Note'), ('resolution', 'Resolution'), ('message', 'Message'), ('digest', 'Digest'), ('test', 'Test')], max_length=12)),
                ('recipient', models.CharField(help_text='In words.', max_length=255)),
                ('route', models.CharField(help_text='Tells recipients apart.', max_length=40)),
                ('addresses', models.JSONField(default=list)),
                ('severity', models.PositiveSmallIntegerField(choices=[(1, 'Critical'), (2, 'High'), (3, 'Medium'), (4, 'Low'), (5, 'Info')], default=3)),
                ('title', models.TextField()),
                ('text', models.TextField()),
                ('link', models.TextField()),
                ('items', models.JSONField(default=list, help_text='The lines of a digest.')),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('sending', 'Sending'), ('gathered', 'Gathered'), ('sent', 'Sent'), ('failed', 'Failed'), ('withdrawn', 'Withdrawn')], default='pending', max_length=12)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('may_retry', models.BooleanField(default=True)),
                ('error', models.TextField(blank=True, help_text='Why the last attempt failed.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, help_text='While sending, when its lease ends.', null=True)),
                ('tried_at', models.DateTimeField(null=True)),
            ],
            options={
                'verbose_name_plural': 'deliveries',
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('event', 'Event'), ('comment', 'Comment'), ('note', 'Note')], default='event', max_length=8)),
                ('author', models.CharField(blank=True, max_length=255)),
                ('text', models.TextField()),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'entries',
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('log', 'Log'), ('reading', 'Reading'), ('change', 'Change')], max_length=8)),
                ('time', models.DateTimeField()),
                ('service', models.CharField(blank=True, max_length=255)),
                ('text', models.TextField(help_text="A log line's message, a reading's metric or tag path, a change's title.")),
                ('level', models.CharField(blank=True, max_length=16)),
                ('value', models.FloatField(null=True)),
                ('detail', models.JSONField(help_text="A change's author, ref, text and diff; a log line's attributes.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Evidence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ref', models.CharField(blank=True, help_text='Its own number, such as A.5.1 or R-12.', max_length=100, verbose_name='reference')),
                ('title', models.CharField(max_length=500)),
                ('text', models.TextField(blank=True, max_length=200000)),
                ('category', models.CharField(blank=True, max_length=255)),
                ('owner', models.CharField(blank=True, max_length=255)),
                ('review_due', models.DateField(blank=True, null=True)),
                ('folded', models.TextField(editable=False, help_text='What a search reads. SQLite folds the case of ASCII alone.')),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('valid', 'Valid'), ('expired', 'Expired')], default='valid', max_length=16)),
                ('collected_on', models.DateField(blank=True, null=True)),
                ('location', models.CharField(blank=True, help_text='Where it is kept. It is never fetched.', max_length=1000)),
            ],
            options={
                'verbose_name_plural': 'evidence',
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Framework',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('description', models.TextField(blank=True, max_length=10000)),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Incident',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=255)),
                ('status', models.CharField(choices=[('open', 'Open'), ('acknowledged', 'Acknowledged'), ('resolved', 'Resolved')], default='open', max_length=12)),
                ('severity', models.PositiveSmallIntegerField(choices=[(1, 'Critical'), (2, 'High'), (3, 'Medium'), (4, 'Low'), (5, 'Info')], default=3)),
                ('group_key', models.CharField(blank=True, help_text='A hash of the policy and its grouping labels.', max_length=32)),
                ('service', models.CharField(blank=True, help_text='The service that alerted, if known.', max_length=255)),
                ('tag', models.CharField(blank=True, help_text='The tag path of its first alert.', max_length=255)),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('resolved_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Mute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('labels', policies.base.fields.TextMapField(blank=True, default=dict, help_text='All must match. A value that starts with ~ is a regular expression.', validators=[policies.routing.models.validate_matchers])),
                ('until', models.DateTimeField()),
                ('reason', models.CharField(blank=True, max_length=255)),
                ('author', models.CharField(editable=False, max_length=160)),
            ],
            options={
                'ordering': ['-until'],
            },
        ),
        migrations.CreateModel(
            name='PipelineRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('enabled', models.BooleanField(default=True)),
                ('action', models.CharField(choices=[('drop', 'Drop'), ('sample', 'Sample'), ('mute', 'Mute')], help_text='What is muted is stored, but opens no incident and starts no agent.', max_length=8)),
                ('keep_one_in', models.PositiveIntegerField(default=10, help_text='For sampling.', validators=[django.core.validators.MinValueValidator(2), django.core.validators.MaxValueValidator(1000000)])),
                ('reason', models.TextField(blank=True, max_length=1000)),
                ('kind', models.CharField(blank=True, choices=[('alert', 'Alerts'), ('log', 'Log lines'), ('reading', 'Readings'), ('change', 'Changes')], help_text='Empty for every kind.', max_length=8)),
                ('contains', models.CharField(blank=True, help_text='In the title, message or metric, in any letter case. Start with ~ for a regular expression.', max_length=500)),
                ('service', models.CharField(blank=True, max_length=255)),
                ('level', models.CharField(blank=True, help_text="A log line's level, or an alert's severity.", max_length=16)),
                ('labels', policies.base.fields.TextMapField(blank=True, default=dict, help_text='Of an alert. A value that starts with ~ is a regular expression.', validators=[policies.routing.models.validate_matchers])),
                ('proposed_by', models.CharField(blank=True, editable=False, max_length=255)),
                ('caught', models.PositiveBigIntegerField(default=0, editable=False)),
                ('last_caught_at', models.DateTimeField(editable=False, null=True)),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='PolicyDocument',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ref', models.CharField(blank=True, help_text='Its own number, such as A.5.1 or R-12.', max_length=100, verbose_name='reference')),
                ('title', models.CharField(max_length=500)),
                ('text', models.TextField(blank=True, max_length=200000)),
                ('category', models.CharField(blank=True, max_length=255)),
                ('owner', models.CharField(blank=True, max_length=255)),
                ('review_due', models.DateField(blank=True, null=True)),
                ('folded', models.TextField(editable=False, help_text='What a search reads. SQLite folds the case of ASCII alone.')),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('approved', 'Approved'), ('retired', 'Retired')], default='draft', max_length=16)),
                ('version', models.CharField(blank=True, max_length=40)),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Progress',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('round', models.PositiveIntegerField(default=0, help_text='Counts the times that the stages have started.')),
                ('cause', models.CharField(help_text='What started this round.', max_length=12)),
                ('position', models.PositiveSmallIntegerField(default=0, help_text='Of the next stage that tells somebody, from 0.')),
                ('due_at', models.DateTimeField(help_text='When the next stage goes. Empty once the stages have ended.', null=True)),
                ('unheld_at', models.DateTimeField(help_text='During a hold: when the next stage would go without it.', null=True)),
                ('analysis', models.BigIntegerField(help_text='The id of the latest analysis stage.', null=True)),
                ('analysis_at', models.DateTimeField(help_text='When its agents start. Empty once they have.', null=True)),
                ('note', models.TextField(blank=True, help_text='Joins every message from now on.')),
            ],
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.PositiveSmallIntegerField(help_text='Of the HTTP answer.')),
                ('outcome', models.CharField(max_length=500)),
                ('fingerprints', models.TextField(blank=True, help_text='Of its first few alerts.')),
                ('link', models.TextField(blank=True, help_text='Confirms an SNS subscription. For admins only.')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='RegulationText',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ref', models.CharField(blank=True, help_text='Its own number, such as A.5.1 or R-12.', max_length=100, verbose_name='reference')),
                ('title', models.CharField(max_length=500)),
                ('text', models.TextField(blank=True, max_length=200000)),
                ('category', models.CharField(blank=True, max_length=255)),
                ('owner', models.CharField(blank=True, max_length=255)),
                ('review_due', models.DateField(blank=True, null=True)),
                ('folded', models.TextField(editable=False, help_text='What a search reads. SQLite folds the case of ASCII alone.')),
                ('status', models.CharField(choices=[('upcoming', 'Upcoming'), ('in_force', 'In force'), ('repealed', 'Repealed')], default='in_force', max_length=16)),
                ('regulation', models.CharField(blank=True, help_text='What it is a part of, such as NIS2.', max_length=255)),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='RejectedItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('raw', models.TextField()),
                ('reason', models.TextField()),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Risk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ref', models.CharField(blank=True, help_text='Its own number, such as A.5.1 or R-12.', max_length=100, verbose_name='reference')),
                ('title', models.CharField(max_length=500)),
                ('text', models.TextField(blank=True, max_length=200000)),
                ('category', models.CharField(blank=True, max_length=255)),
                ('owner', models.CharField(blank=True, max_length=255)),
                ('review_due', models.DateField(blank=True, null=True)),
                ('folded', models.TextField(editable=False, help_text='What a search reads. SQLite folds the case of ASCII alone.')),
                ('status', models.CharField(choices=[('open', 'Open'), ('mitigating', 'Mitigating'), ('mitigated', 'Mitigated'), ('accepted', 'Accepted'), ('closed', 'Closed')], default='open', max_length=16)),
                ('likelihood', models.FloatField(blank=True, help_text='From 1 to 5.', null=True, validators=[incidents.register.models.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(5)])),
                ('impact', models.FloatField(blank=True, help_text='From 1 to 5.', null=True, validators=[incidents.register.models.validate_finite, django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(5)])),
                ('loss', models.FloatField(blank=True, help_text='What it could cost, in the one currency that you use for all risks.', null=True, validators=[incidents.register.models.validate_finite, django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000000000)])),
                ('treatment', models.TextField(blank=True, max_length=10000)),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('format', models.CharField(choices=incidents.formats.protocol.format_choices, default='firstwatch', max_length=32)),
                ('description', models.TextField(blank=True, help_text='What it sends. Agents are shown this.', max_length=1000)),
                ('enabled', models.BooleanField(default=True)),
                ('token', policies.base.fields.TokenField(editable=False, max_length=64)),
                ('check_signature', models.BooleanField(default=False, help_text='Besides the token. Grafana, Sentry, GitHub and CloudWatch can sign what they send.')),
                ('signing_secret', policies.base.fields.SecretField(blank=True, help_text="The sender's secret. CloudWatch has none.", max_length=1000)),
                ('mappings', policies.base.fields.TextMapField(blank=True, default=dict, help_text="Our field and the sender's path, such as title: alert.name, or labels.host: hosts.0.", validators=[incidents.formats.mapped.validate_mappings], verbose_name='field mappings')),
                ('value_maps', policies.base.fields.TextMapField(blank=True, default=dict, help_text="A field with the sender's value, and ours, such as status.UP: resolved, or severity.1: critical.", validators=[incidents.formats.mapped.validate_value_maps])),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=255)),
                ('description', models.TextField(blank=True, max_length=100000)),
                ('status', models.CharField(choices=[('open', 'Open'), ('in_progress', 'In progress'), ('done', 'Done')], default='open', max_length=12)),
                ('due', models.DateField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
    ]
