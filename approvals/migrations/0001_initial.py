import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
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
