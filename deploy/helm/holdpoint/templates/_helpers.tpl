{{/* Short enough that the longest service's name still fits in 63 characters. */}}
{{- define "holdpoint.name" -}}
{{- ternary .Release.Name (printf "%s-holdpoint" .Release.Name) (contains "holdpoint" .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{/* These two take (list $ COMPONENT). */}}
{{- define "holdpoint.selector" -}}
app.kubernetes.io/name: holdpoint
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "holdpoint.labels" -}}
{{- $root := first . -}}
{{ include "holdpoint.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "holdpoint.image" -}}
{{- required "Set image.repository to where you pushed the image of deploy/Dockerfile." .Values.image.repository -}}
{{- with .Values.image.digest }}@{{ . }}{{ else }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ end -}}
{{- end }}

{{- define "holdpoint.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl }}
{{- else if .Values.ingress.enabled -}}
{{ if .Values.ingress.tlsSecretName }}https{{ else }}http{{ end }}://{{ .Values.ingress.host }}
{{- end -}}
{{- end }}

{{/* What every pod has. Takes (dict "root" $ "pod" SETTINGS "keys" KEYS_OF_THE_SECRET). */}}
{{- define "holdpoint.pod" -}}
automountServiceAccountToken: false
{{- /* Kubernetes would set HOLDPOINT_PORT to tcp://… for a Service named holdpoint. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "priorityClassName" "affinity" "nodeSelector" "tolerations" }}
{{- with get $.pod $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
volumes:
  - name: tmp
    emptyDir: { sizeLimit: 64Mi }
  - name: secrets
    secret:
      secretName: {{ quote .root.Values.secretName }}
      defaultMode: 288 {{- /* 0440 */}}
      items:
        {{- range .keys | uniq | sortAlpha }}
        - { key: {{ quote . }}, path: {{ quote . }} }
        {{- end }}
  {{- with .root.Values.tlsSecretName }}
  - name: tls
    secret: { secretName: {{ quote . }}, defaultMode: 288 }
  {{- end }}
{{- end }}

{{/* What every container has. */}}
{{- define "holdpoint.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
volumeMounts:
  - { name: tmp, mountPath: /tmp }
  - { name: secrets, mountPath: /run/holdpoint/secrets, readOnly: true }
  {{- if .Values.tlsSecretName }}
  - { name: tls, mountPath: /run/holdpoint/tls, readOnly: true }
  {{- end }}
{{- end }}

{{/* Helm keeps values in the release, and a pod's variables are shown to whoever may list pods. */}}
{{- define "holdpoint.env" -}}
{{- range $name, $value := . }}
{{- if regexMatch "^(DATABASE_URL|NATS_URL|HOLDPOINT_SMTP_URL|HOLDPOINT_.*_(TOKEN|KEYS?|SECRET))$" $name }}
{{- fail (printf "%s is a secret. Put it in the Secret, and name its key under services.NAME.secrets." $name) }}
{{- end }}
{{- /* As JSON, because a large number would otherwise be written as 1e+06. */}}
- { name: {{ $name }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }} }
{{- end }}
{{- end }}
