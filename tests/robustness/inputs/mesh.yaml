apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  hosts: [shop]
  http:
    - route: [{destination: {host: shop}}]
      timeout: 2s
      retries: {attempts: 2, perTryTimeout: 500ms, retryOn: "5xx,reset", retryRemoteLocalities: true}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: search}
spec:
  rules:
    - backendRefs: [{name: search, port: 80}]
      timeouts: {request: 3s, backendRequest: 1s}
      retry: {codes: [503], attempts: 2, backoff: 100ms}
