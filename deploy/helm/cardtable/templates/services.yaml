{{- $tls := .Values.tls.existingSecret }}
apiVersion: v1
kind: Service
metadata:
  {{- include "cardtable.metadata" (list $ "server" "") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "cardtable.selector" (list $ "server") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http, appProtocol: {{ if $tls }}https{{ else }}http{{ end }}}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: {{ if $tls }}https{{ else }}kubernetes.io/h2c{{ end }}}
---
# Its name resolves to every ready pod, so that a gRPC client can spread its calls over them.
# The metrics port is here, where no load balancer can publish it.
apiVersion: v1
kind: Service
metadata:
  {{- include "cardtable.metadata" (list $ "headless" "-headless") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "cardtable.selector" (list $ "server") | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: metrics, port: 9090, targetPort: metrics}
