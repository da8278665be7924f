apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: payouts
spec:
  hosts: [payouts]
  http:
    - name: careful
      match: [{uri: {prefix: /v2/}}]
      route: [{destination: {host: payouts}}]
      timeout: 5s
      retries: {attempts: 2, retryOn: connect-failure}
    - name: standard
      route: [{destination: {host: payouts}}]
      timeout: 5s
      retries: {attempts: 2, retryOn: "connect-failure,reset"}
