import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import policies.base.fields
import policies.channels.models
import policies.models
import policies.routing.models
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Plan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(max_length=64, unique=True, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(max_length=255)),
                ('includes_ai', models.BooleanField(default=True, verbose_name='includes AI')),
                ('runs_per_month', models.PositiveIntegerField(blank=True, help_text='Empty for no limit.', null=True)),
                ('dry_runs_per_month', models.PositiveIntegerField(default=1000)),
                ('metered', models.BooleanField(default=True, help_text='Each run is counted as metered on the usage page.')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('privacy_input', models.CharField(choices=[('block', 'Block'), ('mask', 'Mask'), ('unprotected', 'Unprotected')], default='mask', help_text='Personal data in what goes to the model.', max_length=12, verbose_name='input')),
                ('privacy_output', models.CharField(choices=[('block', 'Block'), ('mask', 'Mask'), ('unprotected', 'Unprotected')], default='mask', help_text='Personal data in what the model writes.', max_length=12, verbose_name='output')),
                ('slug', models.CharField(max_length=64, unique=True, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, max_length=255)),
                ('time_zone', models.CharField(default='UTC', max_length=64, validators=[policies.models.validate_time_zone])),
                ('ai_enabled', models.BooleanField(default=True, help_text='When off, no run starts. Incidents and notifications go on.', verbose_name='AI switch')),
                ('instructions', models.TextField(blank=True, help_text='Added to the prompt of every agent.', max_length=16384, verbose_name='standing instructions')),
                ('privacy_allow', policies.base.fields.TextListField(blank=True, default=list, help_text='Usernames and addresses that are not personal data.', verbose_name='never mask')),
                ('log_days', models.PositiveSmallIntegerField(default=7, help_text='Days to keep them.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3650)], verbose_name='logs and readings')),
                ('alert_days', models.PositiveSmallIntegerField(default=90, help_text='Days to keep them.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3650)], verbose_name='alerts and changes')),
                ('transcript_days', models.PositiveSmallIntegerField(default=90, help_text='Days to keep them.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3650)], verbose_name='transcripts')),
                ('revision', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('plan', models.ForeignKey(blank=True, default=policies.models.standard_plan, null=True, on_delete=django.db.models.deletion.PROTECT, to='policies.plan')),
            ],
            options={
                'ordering': ['slug'],
                'permissions': [('role_viewer', 'Viewer of the project'), ('role_contributor', 'Contributor of the project'), ('role_editor', 'Editor of the project'), ('role_admin', 'Admin of the project')],
            },
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('position', models.PositiveIntegerField(blank=True, help_text='The first match wins. Empty goes last.', null=True)),
                ('enabled', models.BooleanField(default=True)),
                ('match_sources', policies.base.fields.TextListField(blank=True, default=list, help_text='Slugs of sources. Empty matches all.', verbose_name='sources')),
                ('match_labels', policies.base.fields.TextMapField(blank=True, default=dict, help_text='A value that starts with ~ is a regular expression.', validators=[policies.routing.models.validate_matchers], verbose_name='labels')),
                ('min_severity', models.PositiveSmallIntegerField(choices=[(1, 'Critical'), (2, 'High'), (3, 'Medium'), (4, 'Low'), (5, 'Info')], default=5, verbose_name='least severity')),
                ('group_by', policies.base.fields.TextListField(blank=True, default=policies.routing.models.usual_grouping, help_text='Alerts that agree in these labels share an incident.')),
                ('reopen_minutes', models.PositiveIntegerField(default=30, help_text='An alert that returns this soon reopens its incident. Later, it opens a new one.', validators=[django.core.validators.MaxValueValidator(527040)])),
                ('min_occurrences', models.PositiveSmallIntegerField(default=1, help_text='An incident opens once its alerts have begun to fire this many times.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)], verbose_name='wait for occurrences')),
                ('occurrence_minutes', models.PositiveIntegerField(default=60, help_text='Older ones do not count.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(527040)], verbose_name='within minutes')),
                ('quiet_minutes', models.PositiveIntegerField(blank=True, help_text='For senders that never resolve: an alert ends when it has not been repeated for this long.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(527040)])),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'verbose_name_plural': 'policies',
                'ordering': [models.OrderBy(models.F('position'), nulls_last=True), 'pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Viewer'), (2, 'Contributor'), (3, 'Editor'), (4, 'Admin')], default=1)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['user__username'],
            },
        ),
        migrations.CreateModel(
            name='Channel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('kind', models.CharField(choices=[('apprise', 'Slack, Teams, PagerDuty and others, through Apprise'), ('webhook', 'Signed webhook')], default='apprise', max_length=8)),
                ('url', policies.base.fields.SecretField(blank=True, help_text="An Apprise URL such as slack://…, or the webhook's address.", verbose_name='URL')),
                ('secret', policies.base.fields.SecretField(blank=True, help_text="Signs a webhook's requests.")),
                ('paging', models.BooleanField(blank=True, help_text='A paging channel never gets a digest. If unknown, webhooks and services like PagerDuty page.', null=True)),
                ('enabled', models.BooleanField(default=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.CharField(max_length=160)),
                ('action', models.CharField(max_length=40)),
                ('subject', models.TextField()),
                ('detail', models.JSONField(default=dict)),
                ('project', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, to='policies.project')),
            ],
            options={
                'verbose_name_plural': 'audit log',
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='RoleGrant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('content_object', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('permission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='auth.permission')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Roster',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('emails', policies.base.fields.TextListField(blank=True, default=list, help_text='They need no account.', validators=[policies.channels.models.validate_addresses], verbose_name='other addresses')),
                ('members', models.ManyToManyField(blank=True, help_text='Each is mailed at the address in their account.', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='ServiceAccount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('grants', policies.base.fields.TextListField(blank=True, default=list, help_text='What it allows, such as source:prom, action:annotate or connection:*.')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Stage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('delay_seconds', models.PositiveIntegerField(default=0, help_text='After the stage before it, or after the start.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(604800)])),
                ('analysis', models.BooleanField(default=False, help_text='Tells nobody, and gives an agent a head start on the following stage.')),
                ('wait_seconds', models.PositiveSmallIntegerField(default=10, help_text='The longest that an analysis stage holds the following one.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(30)])),
                ('channel', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, to='policies.channel')),
                ('policy', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='stages', to='policies.policy')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
                ('roster', models.ForeignKey(blank=True, help_text='Is told by e-mail.', null=True, on_delete=django.db.models.deletion.RESTRICT, to='policies.roster')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddConstraint(
            model_name='policy',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='policies_policy_slug'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='one_role_a_person'),
        ),
        migrations.AddConstraint(
            model_name='channel',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='policies_channel_slug'),
        ),
        migrations.AlterUniqueTogether(
            name='rolegrant',
            unique_together={('user', 'permission', 'content_object')},
        ),
        migrations.AddConstraint(
            model_name='roster',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='policies_roster_slug'),
        ),
        migrations.AddConstraint(
            model_name='serviceaccount',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='policies_serviceaccount_slug'),
        ),
    ]
