{{- $migration := .Values.migration }}
{{- $url := printf "/run/holdpoint/secrets/%s" $migration.databaseUrlKey }}
{{- $keys := list $migration.databaseUrlKey }}
{{- if $migration.roles.enabled }}{{ $keys = append $keys $migration.roles.passwordsKey }}{{ end -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "holdpoint.name" . }}-migrate
  labels: {{- include "holdpoint.labels" (list . "migrate") | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # One that failed stays, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: {{ int $migration.deadlineSeconds }}
  template:
    metadata:
      labels: {{- include "holdpoint.labels" (list . "migrate") | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "holdpoint.pod" (dict "root" . "pod" .Values.defaults "keys" $keys) | nindent 6 }}
      {{ ternary "initContainers" "containers" $migration.roles.enabled }}:
        - name: migrate
          image: {{ include "holdpoint.image" . | quote }}
          args: [admin, migrate]
          {{- include "holdpoint.container" . | nindent 10 }}
          env: {{- include "holdpoint.env" (merge (dict "DATABASE_URL_FILE" $url) .Values.env) | trim | nindent 12 }}
          resources: {{ toJson $migration.resources }}
      {{- if $migration.roles.enabled }}
      containers:
        - name: roles
          image: {{ include "holdpoint.image" . | quote }}
          workingDir: /app
          command: [node, --eval, {{ .Files.Get "files/roles.js" | quote }}]
          {{- include "holdpoint.container" . | nindent 10 }}
          {{- $passwords := printf "/run/holdpoint/secrets/%s" $migration.roles.passwordsKey }}
          env:
            {{- include "holdpoint.env" (merge (dict "DATABASE_URL_FILE" $url "PASSWORDS_FILE" $passwords) .Values.env) | trim | nindent 12 }}
            # Kubernetes reads two dollar signs as one.
            - name: ROLES_SQL
              value: {{ .Files.Get "files/roles.sql" | replace "$" "$$" | quote }}
          resources: {{ toJson $migration.resources }}
      {{- end }}
