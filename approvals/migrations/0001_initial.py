import approvals.models
import django.core.validators
import django.utils.timezone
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
                ('outcome', models.CharField(blank=True, choices=[('queued', 'Queued'), ('running', 'Running'), ('waiting', 'Waiting for a person'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('unknown', 'Unknown')], help_text='Of its execution, if it has one.', max_length=12)),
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
            name='Runbook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='Its name in files and in the API.', max_length=64, validators=[django.core.validators.RegexValidator('^[a-z0-9_-]+\\Z', 'Use only lower-case letters, digits, - and _.')])),
                ('name', models.CharField(blank=True, help_text='Shown to people. The slug, if left empty.', max_length=255)),
                ('description', models.TextField(blank=True, help_text='When to use it. Agents are shown this.', max_length=1000)),
            ],
            options={
                'ordering': ['slug'],
                'abstract': False,
            },
        ),
    ]
