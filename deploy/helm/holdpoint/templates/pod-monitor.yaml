{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "holdpoint.name" . }}
  labels: {{ merge (include "holdpoint.labels" (list . "metrics") | fromYaml) .Values.podMonitor.labels | toJson }}
spec:
  # The alert rules and the dashboard expect job="holdpoint", and the service's name in `service`.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: holdpoint
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - { action: replace, sourceLabels: [__meta_kubernetes_pod_container_name], targetLabel: service }
{{- end }}
