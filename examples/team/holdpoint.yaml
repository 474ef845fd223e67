# A company's workspace. Try it with: holdpoint apply examples/team/holdpoint.yaml --dry-run

people:
  - { name: admin, roles: [admin] }
  - { name: ana, email: ana@example.com, roles: [admin] }
  - { name: Björn Åkesson, email: bjorn@example.com, roles: [admin] }
  - { name: Inês, email: ines@example.com, roles: [auditor] }
  - { name: jon, email: jon@example.com, roles: [auditor, approver] }
  - { name: ben, email: ben@example.com, agents: [refunds, payouts] }
  - { name: cho, email: cho@example.com, agents: [refunds, payouts] }
  - { name: dee, email: dee@example.com, agents: [refunds, payouts] }
  - { name: eli, email: eli@example.com, agents: [refunds, payouts] }
  - { name: fay, email: fay@example.com, agents: [support, refunds] }
  - { name: gus, email: gus@example.com, agents: [support, refunds] }
  - { name: hal, email: hal@example.com, agents: [support, refunds] }
  - { name: kim, email: kim@example.com }
  - { name: lea, email: lea@example.com }
  - { name: max, email: max@example.com }
  - { name: nia, email: nia@example.com }
  - { name: oli, email: oli@example.com }
  - { name: pam, email: pam@example.com }
  - { name: raj, email: raj@example.com }
  - { name: sam, email: sam@example.com }
  - { name: tao, email: tao@example.com }
  - { name: uma, email: uma@example.com }
  - { name: val, email: val@example.com }
  - { name: wes, email: wes@example.com }
  - { name: xia, email: xia@example.com }
  - { name: yan, email: yan@example.com }
  - { name: zed, email: zed@example.com }
  - { name: Sean O'Neil, email: sean@example.com }
  - { name: Zoë, email: zoe@example.com }
  - { name: 陈静, email: jing@example.com }

groups:
  - name: finance
    members: [ben, cho, dee, eli]
  - name: helpdesk
    members: [fay, gus, hal]
  - name: security
    members: [Björn Åkesson, jon, Zoë]
  - name: on-call
    members: [kim, lea, Sean O'Neil, 陈静]

# These come before every agent's own rules.
rules:
  - boundary: public_share
    ruling: deny
    description: Nothing is shared outside the company.
  - when: has(labels.env) && labels.env == 'production' && risk.level == 'danger'
    ruling: manual
    quorum: 2
    barOwner: true

agents:
  - { name: default, owner: admin }
  - { name: coder-web, owner: max, preset: coding }
  - { name: coder-api, owner: nia, preset: coding }
  - name: coder-infra
    owner: oli
    preset: coding
    policy:
      interactive:
        default: manual
        rules:
          - when: file.paths.exists(path, path.endsWith('.tf')) && file.action == 'edit'
            ruling: manual
            approvers: [security]
  - name: refunds
    owner: ben
    labels: { env: production }
    policy:
      interactive:
        default: deny
        rules:
          - server: stripe
            tool: refund
            when: args.amount > 0 && args.amount <= 100
            ruling: allow
            limit: { max: 5000, withinSeconds: 86400, sum: args.amount }
          - server: stripe
            ruling: manual
            approvers: [finance]
  - name: payouts
    owner: cho
    labels: { env: production }
    policy:
      interactive:
        default: deny
        rules:
          - { server: bank, ruling: manual, approvers: [finance], quorum: 2 }
  - name: support
    owner: fay
    policy:
      interactive:
        default: manual
        rules:
          - { tool: search_tickets, ruling: allow }
          - { tool: send_email, ruling: review, approvers: [helpdesk] }
  - name: deployer
    owner: kim
    labels: { env: production }
    policy:
      interactive:
        default: manual
        rules:
          - boundary: command
            ruling: manual
            approvers: [on-call]
            escalate: { afterSeconds: 900, to: [ana] }
  - name: nightly
    owner: raj
    policy:
      unattended:
        default: deny
        rules:
          - { when: risk.level == 'read_only', ruling: allow }
  - { name: research, owner: sam, policy: { tools: [search, fetch] } }

masking:
  - name: customer-number
    pattern: 'CUST-[0-9]{8}'
