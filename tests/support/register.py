"""A small register, and ways to upload one. The records are made up."""

import io

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile

FILES = {
    "controls": """Framework,Ref,Title,Status,Owner
NIS2,21.2.a,Risk analysis,Implemented,Security
NIS2,21.2.b,Incident handling,Implemented,Operations
NIS2,21.2.c,Backups and recovery,Partially implemented,Operations
NIS2,21.2.d,Supply chain security,Not implemented,Purchasing
NIS2,21.2.j,Multi-factor authentication,Not implemented,IT
NIS2,21.2.x,Satellite links,N/A,
ISO 27001,A.8.24,Use of cryptography,Not implemented,IT
""",
    "risks": """ID,Title,Category,Likelihood,Impact,Loss,Status,Next review
R-1,Ransomware,Security,4,5,250000.5,Open,2031-03-14
R-2,"Café Wi-Fi, unencrypted",Security,2.5,2,1200,Accepted,2031-02-01
R-3,Supplier outage,Operations,3,4,,In progress,2020-11-30
R-4,Flood,Operations,5,5,90000,Closed,
""",
    "evidence": """Ref,Title,Description,Controls,Collected,Review due
EV-1,Restore test,A backup of the orders was restored in 40 minutes.,21.2.c,2019-05-20,2020-05-20
EV-2,Risk workshop,Minutes of the yearly ÜBUNG.,"21.2.a, ISO 27001 A.8.24",2026-01-15,2099-01-15
""",
    "policies": "Ref,Title,Text,Status,Version\nP-1,Backup policy,Backups are tested every quarter.,Draft,0.9\n",
    "regulations": "Regulation,Article,Title,Text\nHouse rules,Article 3,Reporting,"
    + "Words about scope. " * 60
    + "An early warning is due within 24 hours. "
    + "Words about fines. " * 60,
}


def upload(shop, kind, content, role="editor", **options):
    file = SimpleUploadedFile("upload", content.encode() if isinstance(content, str) else content)
    url = f"/api/v1/projects/{shop.slug}/register/{kind}/import/"
    return shop.client(role).post(url, {"file": file, **options}, format="multipart")


def fill_register(shop):
    for kind, content in FILES.items():
        response = upload(shop, kind, content)
        assert response.status_code == 200, response.content


def workbook(change=None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    book.save(saved)
    return saved.getvalue()
