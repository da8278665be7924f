static_resources:
  listeners:
    - filter_chains:
        - filters:
            - typed_config:
                route_config:
                  virtual_hosts:
                    - name: front
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          route:
                            cluster: stock
                            timeout: 4s
                            retry_policy: {retry_on: 5xx, num_retries: 2, per_try_timeout: 1s}
  clusters:
    - {name: stock, connect_timeout: 0.25s, outlier_detection: {consecutive_5xx: 3}}
