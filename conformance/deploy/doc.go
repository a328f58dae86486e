// Package deploy tests the files in deploy/ with the programs that read them, and runs
// the binary as they say. No Kubernetes cluster, systemd or Grafana is started.
package deploy
