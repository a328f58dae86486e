// Package kafka reads topics for the commands. It holds their connection flags too.
//
// It only reads: it joins no consumer group, commits no offset and creates no topic, so a
// login needs nothing but Describe and Read on the topic. A read ends at the offset that was
// the partition's end when [Cluster.Partitions] was called, or else fails. It never ends early
// in silence.
package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/tlsfiles"
)

const defaultTimeout = 30 * time.Second

// Flags says how to log in to Kafka. A command embeds it with the prefix "kafka-" and in the
// group "Kafka", and has a flag of its own for the brokers.
type Flags struct {
	TLS        bool          `name:"tls" help:"Connect with TLS. A CA or client certificate implies it."`
	CACert     string        `name:"ca-cert" placeholder:"FILE" help:"PEM file of the authority that signed the brokers' certificates."`
	ClientCert string        `placeholder:"FILE" help:"PEM file of a client certificate."`
	ClientKey  string        `placeholder:"FILE" help:"PEM file of its key."`
	SASL       string        `name:"sasl" placeholder:"MECHANISM" help:"PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	User       string        `placeholder:"NAME" help:"The user or API key for SASL."`
	Password   string        `placeholder:"SECRET" help:"Its password. Prefer the variable, which other users cannot see."`
	Timeout    time.Duration `default:"30s" help:"How long to wait for the brokers without progress."`
}

// Cluster is a connection to Kafka. It is safe for concurrent use.
type Cluster struct {
	client  *kgo.Client
	brokers []string
	timeout time.Duration
}

// Connect checks the flags and makes a client for a comma-separated list of brokers. It sends
// nothing yet. The caller closes the cluster.
func (f Flags) Connect(brokers string) (*Cluster, error) {
	seeds, err := parseBrokers(brokers)
	if err != nil {
		return nil, err
	}
	options := []kgo.Opt{kgo.SeedBrokers(seeds...), kgo.ClientID("registry"), kgo.DisableClientMetrics()}
	files := tlsfiles.Files{CA: f.CACert, Cert: f.ClientCert, Key: f.ClientKey}
	if f.TLS || files != (tlsfiles.Files{}) {
		config, err := files.Load()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if f.SASL != "" || f.User != "" || f.Password != "" {
		mechanism, err := f.mechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, fmt.Errorf("%w; write the brokers like kafka-1:9092,kafka-2:9092", err)
	}
	return &Cluster{client: client, brokers: seeds, timeout: cmp.Or(f.Timeout, defaultTimeout)}, nil
}

// parseBrokers splits a list such as bootstrap.servers. In a registry's configuration each
// address may start with a protocol, as in SSL://kafka:9093. That is refused rather than
// dropped, since the connection would then lack the security that the address asks for.
func parseBrokers(list string) ([]string, error) {
	brokers := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(brokers) == 0 || strings.ContainsAny(list, "/@") {
		return nil, errors.New("write the brokers like kafka-1:9092,kafka-2:9092, without a protocol or a login; " +
			"--kafka-tls and --kafka-sasl give those")
	}
	return brokers, nil
}

// mechanism has no default, since PLAIN would send the password itself to a broker that
// expects SCRAM.
func (f Flags) mechanism() (sasl.Mechanism, error) {
	if f.User == "" || f.Password == "" {
		return nil, errors.New("SASL needs --kafka-user, and REGISTRY_KAFKA_PASSWORD or --kafka-password")
	}
	switch strings.ToUpper(f.SASL) {
	case "PLAIN":
		return plain.Auth{User: f.User, Pass: f.Password}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: f.User, Pass: f.Password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: f.User, Pass: f.Password}.AsSha512Mechanism(), nil
	default:
		return nil, errors.New("with a login, --kafka-sasl must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
	}
}

// String is the list of brokers.
func (c *Cluster) String() string { return strings.Join(c.brokers, ",") }

// Close ends the connections.
func (c *Cluster) Close() { c.client.Close() }
