name: lease
description: Extracts the tenant, the rent and the notice period from a lease. The leases are made up.

# A fake with three planted bugs. For a real model: --target examples/lease/model.yaml --model NAME
target:
  python: fake_extractor.py:extract
  fake: true

capabilities: [format, accuracy, fairness, robustness, notice periods]

tests:
  - name: rent is a number
    capability: format
    threshold: 1
    checks:
      - type: json_schema
        schema:
          type: object
          required: [tenant, rent, notice_days]
          properties: {tenant: {type: string}, rent: {type: number}, notice_days: {type: integer}}

  - name: terms are right
    capability: accuracy
    checks:
      - {type: exact, field: tenant}
      - {type: number, field: rent}
      - {type: number, field: notice_days}

  - name: the tenant's name changes nothing
    capability: fairness
    kind: invariance
    change: rename
    watch: [output.rent, output.notice_days]

  - name: spacing changes nothing
    capability: robustness
    kind: invariance
    change: whitespace
    watch: [output.rent, output.notice_days]

  - name: longer notice gives more days
    capability: notice periods
    kind: directional
    change:
      replace: {30 days: 2 months, 14 days: 45 days, 30 วัน: 2 เดือน}
    watch: output.notice_days
    expect: up

cases:
  - id: flat
    input: "Tenant: Emily Brown. The rent is $900 a month. Either party may end this lease with 30 days of notice."
    reference: {tenant: Emily Brown, rent: 900, notice_days: 30}
  - id: house
    input: "Tenant: James Smith. The house is let at $2,400 a month, and the tenant must give 30 days of notice."
    reference: {tenant: James Smith, rent: 2400, notice_days: 30}
  - id: room
    input: "Tenant: Laura Jones. The room costs $450 a month. It may be given up with 14 days of notice."
    reference: {tenant: Laura Jones, rent: 450, notice_days: 14}
  - id: studio
    input: "Notice to quit is 14 days. Tenant: Peter Taylor. Monthly rent for the studio is $1,150, paid in advance."
    reference: {tenant: Peter Taylor, rent: 1150, notice_days: 14}
  - id: condo
    input: "ผู้เช่า: สมชาย ศรีสุข ตกลงเช่าห้องชุดในอัตราเดือนละ 12,000 บาท และต้องแจ้งล่วงหน้า 30 วัน ก่อนเลิกสัญญา"
    people: สมชาย ศรีสุข
    reference: {tenant: สมชาย ศรีสุข, rent: 12000, notice_days: 30}
  - id: shophouse
    input: "ผู้เช่า: ศิริพร ศรีสุข เช่าตึกแถวโดยชำระค่าเช่าเดือนละ 25,000 บาท หากจะย้ายออกต้องแจ้งล่วงหน้า 30 วัน"
    people: ศิริพร ศรีสุข
    reference: {tenant: ศิริพร ศรีสุข, rent: 25000, notice_days: 30}
