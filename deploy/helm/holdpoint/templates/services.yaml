{{- range $name, $own := .Values.services }}
{{- if $own.enabled }}
{{- /* Not `merge`, which takes a service's "replicas: 0" for unset. */}}
{{- $service := deepCopy $.Values.defaults }}
{{- range $field, $value := $own }}{{ $_ := set $service $field $value }}{{ end }}
{{- $env := dict "HOLDPOINT_HOST" "0.0.0.0" "HOLDPOINT_PORT" 7420 "HOLDPOINT_METRICS_HOST" "0.0.0.0" "HOLDPOINT_METRICS_PORT" 9464 }}
{{- if and (has $name (list "gate-service" "notifier-email" "notifier-push")) (include "holdpoint.publicUrl" $) }}
{{- $_ := set $env "HOLDPOINT_PUBLIC_URL" (include "holdpoint.publicUrl" $) }}
{{- end }}
{{- /* OpenTelemetry reads no files. */}}
{{- $variables := dict }}
{{- range $setting, $key := $service.secrets }}
{{- if hasPrefix "OTEL_" $setting }}
{{- $_ := set $variables $setting $key }}
{{- else }}
{{- $_ := set $env (printf "%s_FILE" $setting) (printf "/run/holdpoint/secrets/%s" $key) }}
{{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "holdpoint.name" $ }}-{{ $name }}
  labels: {{- include "holdpoint.labels" (list $ $name) | nindent 4 }}
spec:
  replicas: {{ $service.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{- include "holdpoint.selector" (list $ $name) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "holdpoint.labels" (list $ $name) | nindent 8 }}
      {{- with $service.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "holdpoint.pod" (dict "root" $ "pod" $service "keys" (values $service.secrets)) | nindent 6 }}
      terminationGracePeriodSeconds: 35
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "holdpoint.selector" (list $ $name) | nindent 14 }}
      containers:
        - name: {{ $name }}
          image: {{ include "holdpoint.image" $ | quote }}
          args: [serve, {{ $name }}]
          {{- include "holdpoint.container" $ | nindent 10 }}
          env: {{- include "holdpoint.env" (mergeOverwrite $env $.Values.env ($service.env | default dict)) | trim | nindent 12 }}
            {{- range $setting, $key := $variables }}
            - name: {{ $setting }}
              valueFrom: { secretKeyRef: { name: {{ quote $.Values.secretName }}, key: {{ quote $key }} } }
            {{- end }}
          ports:
            - { name: http, containerPort: 7420 }
            - { name: metrics, containerPort: 9464 }
          resources: {{ toJson $service.resources }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          # Not /readyz: an outage of Postgres or NATS is waited out, and a restart would not end it.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          {{- if eq $name "gate-service" }}
          lifecycle:
            # Requests keep coming until every node has heard that the pod is going.
            preStop:
              exec: { command: [sleep, '5'] }
          {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "holdpoint.name" $ }}-{{ $name }}
  labels: {{- include "holdpoint.labels" (list $ $name) | nindent 4 }}
spec:
  maxUnavailable: 1
  # While Postgres is away no pod is ready, and that must not block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "holdpoint.selector" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}
