package client

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/registry/scans"
)

// Scan gives what a topic's next scan resumes from.
func (c *Client) Scan(ctx context.Context, topic scans.Topic) (scans.Scan, error) {
	return Get[scans.Scan](ctx, c, extPath("scans", topic.Cluster, topic.Name))
}

// ReportScan has our registry match a scan with its versions and, unless dryRun is set, keep it.
func (c *Client) ReportScan(ctx context.Context, scan scans.Scan, dryRun bool) (scans.Report, error) {
	params := query{"dryRun": ifTrue(dryRun)}
	return Send[scans.Report](ctx, c, http.MethodPost, extPath("scans")+params.encode(), scan)
}

// ScanReports lists what the scanned topics of one Kafka cluster hold, or with "" those of all.
func (c *Client) ScanReports(ctx context.Context, cluster string) ([]scans.Report, error) {
	params := query{"cluster": cluster}
	return Get[[]scans.Report](ctx, c, extPath("scans")+params.encode())
}

// ForgetScan removes a topic's scan.
func (c *Client) ForgetScan(ctx context.Context, topic scans.Topic) error {
	return c.remove(ctx, extPath("scans", topic.Cluster, topic.Name))
}

// Retention lists the topics that hold a subject's versions.
func (c *Client) Retention(ctx context.Context, subject string) (scans.Retention, error) {
	return Get[scans.Retention](ctx, c, extPath("subjects", subject, "topics"))
}
