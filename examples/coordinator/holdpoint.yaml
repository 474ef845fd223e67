# holdpoint apply examples/coordinator/holdpoint.yaml
agents:
  - name: lead
  - name: tester
    policy: &worker
      interactive:
        default: manual
        rules:
          - tool: Bash
            ruling: manual
            coordinator: lead
  - name: operator
    policy: *worker
