import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('incidents', '0001_initial'),
        ('policies', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='alert',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='call',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='connection',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='control',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='delivery',
            name='channel',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to='policies.channel'),
        ),
        migrations.AddField(
            model_name='delivery',
            name='digest',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='gathered', to='incidents.delivery'),
        ),
        migrations.AddField(
            model_name='delivery',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='entry',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='event',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='evidence',
            name='controls',
            field=models.ManyToManyField(blank=True, help_text='What it is evidence of.', related_name='evidence', to='incidents.control'),
        ),
        migrations.AddField(
            model_name='evidence',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='framework',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='control',
            name='framework',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='controls', to='incidents.framework'),
        ),
        migrations.AddField(
            model_name='incident',
            name='assignee',
            field=models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='incident',
            name='policy',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to='policies.policy'),
        ),
        migrations.AddField(
            model_name='incident',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='entry',
            name='incident',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='timeline', to='incidents.incident'),
        ),
        migrations.AddField(
            model_name='delivery',
            name='incident',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='incidents.incident'),
        ),
        migrations.AddField(
            model_name='alert',
            name='incident',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='alerts', to='incidents.incident'),
        ),
        migrations.AddField(
            model_name='mute',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='pipelinerule',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='policydocument',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='progress',
            name='incident',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='progress', to='incidents.incident'),
        ),
        migrations.AddField(
            model_name='progress',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='receipt',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='regulationtext',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='rejecteditem',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='risk',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='source',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddField(
            model_name='rejecteditem',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rejected', to='incidents.source'),
        ),
        migrations.AddField(
            model_name='receipt',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='incidents.source'),
        ),
        migrations.AddField(
            model_name='pipelinerule',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rules', to='incidents.source'),
        ),
        migrations.AddField(
            model_name='mute',
            name='source',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, to='incidents.source'),
        ),
        migrations.AddField(
            model_name='event',
            name='source',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='incidents.source'),
        ),
        migrations.AddField(
            model_name='alert',
            name='source',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, to='incidents.source'),
        ),
        migrations.AddField(
            model_name='task',
            name='assignee',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='task',
            name='incident',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='tasks', to='incidents.incident'),
        ),
        migrations.AddField(
            model_name='task',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='policies.project'),
        ),
        migrations.AddConstraint(
            model_name='call',
            constraint=models.UniqueConstraint(fields=('project', 'caller', 'callee'), name='incidents_call_once', violation_error_message='This call is listed already.'),
        ),
        migrations.AddConstraint(
            model_name='connection',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='incidents_connection_slug'),
        ),
        migrations.AddConstraint(
            model_name='evidence',
            constraint=models.UniqueConstraint(condition=models.Q(('ref', ''), _negated=True), fields=('project', 'ref'), name='one_evidence_a_ref', violation_error_message='Another record has this reference.'),
        ),
        migrations.AddConstraint(
            model_name='framework',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='incidents_framework_slug'),
        ),
        migrations.AddConstraint(
            model_name='control',
            constraint=models.UniqueConstraint(condition=models.Q(('ref', ''), _negated=True), fields=('project', 'framework', 'ref'), name='one_control_a_ref', violation_error_message='Another record has this reference.'),
        ),
        migrations.AddIndex(
            model_name='incident',
            index=models.Index(fields=['group_key'], name='incidents_i_group_k_65f02f_idx'),
        ),
        migrations.AddIndex(
            model_name='incident',
            index=models.Index(fields=['project', 'status'], name='incidents_i_project_c84452_idx'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='delivery_due_at'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['project', 'route', 'due_at'], name='delivery_route_due'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(fields=['channel', 'tried_at'], name='incidents_d_channel_5ab2d8_idx'),
        ),
        migrations.AddConstraint(
            model_name='policydocument',
            constraint=models.UniqueConstraint(condition=models.Q(('ref', ''), _negated=True), fields=('project', 'ref'), name='one_document_a_ref', violation_error_message='Another record has this reference.'),
        ),
        migrations.AddIndex(
            model_name='progress',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='progress_due_at'),
        ),
        migrations.AddIndex(
            model_name='progress',
            index=models.Index(condition=models.Q(('analysis_at__isnull', False)), fields=['analysis_at'], name='progress_analysis_at'),
        ),
        migrations.AddConstraint(
            model_name='regulationtext',
            constraint=models.UniqueConstraint(condition=models.Q(('ref', ''), _negated=True), fields=('project', 'regulation', 'ref'), name='one_regulation_text_a_ref', violation_error_message='Another record has this reference.'),
        ),
        migrations.AddConstraint(
            model_name='risk',
            constraint=models.UniqueConstraint(condition=models.Q(('ref', ''), _negated=True), fields=('project', 'ref'), name='one_risk_a_ref', violation_error_message='Another record has this reference.'),
        ),
        migrations.AddConstraint(
            model_name='source',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='incidents_source_slug'),
        ),
        migrations.AddConstraint(
            model_name='pipelinerule',
            constraint=models.UniqueConstraint(fields=('project', 'slug'), name='incidents_pipelinerule_slug'),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(fields=['source', 'kind', 'time'], name='incidents_e_source__b49d9d_idx'),
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(fields=['fingerprint'], name='incidents_a_fingerp_ae5d53_idx'),
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(fields=['source', 'last_seen'], name='incidents_a_source__99eb5e_idx'),
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(condition=models.Q(('expires_at__isnull', False)), fields=['expires_at'], name='alert_expires_at'),
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(condition=models.Q(('muted_until__isnull', False)), fields=['muted_until'], name='alert_muted_until'),
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(condition=models.Q(('waits_in__isnull', False)), fields=['waits_in'], name='alert_waits_in'),
        ),
    ]
