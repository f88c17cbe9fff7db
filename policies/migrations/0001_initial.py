import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import policies.base.fields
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
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'verbose_name_plural': 'policies',
                'ordering': [models.OrderBy(models.F('position'), nulls_last=True), 'pk'],
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('project', 'slug'), name='policies_policy_slug')],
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
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_role_a_person')],
            },
        ),
        migrations.CreateModel(
            name='Channel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('project', 'slug'), name='policies_channel_slug')],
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
                'unique_together': {('user', 'permission', 'content_object')},
            },
        ),
        migrations.CreateModel(
            name='Roster',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project')),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('project', 'slug'), name='policies_roster_slug')],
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
                'constraints': [models.UniqueConstraint(fields=('project', 'slug'), name='policies_serviceaccount_slug')],
            },
        ),
    ]
