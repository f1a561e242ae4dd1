rule_files:
  - alerts.yml

scrape_configs:
  - job_name: hailstone
    static_configs:
      - targets: ["127.0.0.1:7428"]
