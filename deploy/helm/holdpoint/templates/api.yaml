apiVersion: v1
kind: Service
metadata:
  name: {{ include "holdpoint.name" . }}
  labels: {{- include "holdpoint.labels" (list . "gate-service") | nindent 4 }}
spec:
  selector: {{- include "holdpoint.selector" (list . "gate-service") | nindent 4 }}
  ports:
    - { name: http, port: 7420, targetPort: http }
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "holdpoint.name" $ }}
  labels: {{- include "holdpoint.labels" (list $ "gate-service") | nindent 4 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecretName }} }
  {{- end }}
  rules:
    - host: {{ required "Set ingress.host to the name at which people reach Holdpoint." .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "holdpoint.name" $ }}
                port: { name: http }
{{- end }}
{{- end }}
