// Package kafka runs a real Apache Kafka broker for the length of a test.
//
// The broker is one JVM in KRaft mode, on free loopback ports. Starting it takes some seconds,
// so start one for a test and give each subtest a topic of its own. Like most brokers, it
// creates a missing topic for any client that allows it.
package kafka

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// The login of the secure listener, by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
const (
	User     = "reader"
	Password = "reader-secret"
)

// patience is long because it only has to end a hung test.
const patience = 3 * time.Minute

// Broker is a Kafka broker of the test's own.
type Broker struct {
	// Address takes plain connections, which may do anything.
	Address string
	// SecureAddress takes TLS with SASL. [User] may do only what [Broker.AllowReading] grants.
	SecureAddress string
	// CAFile is the PEM file that vouches for the secure listener.
	CAFile string
	// Client is connected to Address. It produces to the partition that a record names.
	Client *kgo.Client

	java, classpath string
}

// properties is the broker's configuration. Its arguments are the three listeners' addresses,
// the data folder, the key store, the user and the password.
const properties = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,SASL_SSL://%[2]s,CONTROLLER://%[3]s
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[3]s
log.dirs=%[4]s

ssl.keystore.type=PEM
ssl.keystore.location=%[5]s
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[6]s="%[7]s";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS

offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
num.network.threads=1
num.io.threads=2
log.cleaner.dedupe.buffer.size=2097152
`

// Start runs a broker until the test ends, and returns once it answers. Without Java or
// Kafka's jars it skips the test, or fails it where CI is set.
func Start(t testing.TB) *Broker {
	t.Helper()
	addresses := freeAddresses(t, 3)
	b := &Broker{
		Address:       addresses[0],
		SecureAddress: addresses[1],
		java:          harness.Tool(t, "java"),
		classpath:     harness.Classpath(t, "kafka"),
	}
	dir := t.TempDir()
	data := filepath.Join(dir, "data")
	certificate, key := selfSigned(t)
	b.CAFile = writeFile(t, dir, "ca.pem", certificate)
	keyStore := writeFile(t, dir, "keys.pem", key+certificate)
	// This is all that "kafka-storage format" has to write, and spares a second JVM.
	writeFile(t, data, "meta.properties", "version=1\nnode.id=1\ncluster.id=Y29uZm9ybWFuY2UtdGVzdA\n")
	config := writeFile(t, dir, "server.properties", fmt.Sprintf(properties,
		b.Address, b.SecureAddress, addresses[2], filepath.ToSlash(data), filepath.ToSlash(keyStore), User, Password))

	running := b.launch(t, config, filepath.Join(dir, "log"))
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Address), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(100*time.Millisecond))
	must(t, err)
	t.Cleanup(client.Close)
	b.Client = client
	eventually(running, t, client.Ping)
	b.addSCRAMUser(t)
	return b
}

// launch starts the JVM, and returns a context that ends when it exits. If the test fails,
// the broker's errors are logged.
func (b *Broker) launch(t testing.TB, config, logPath string) context.Context {
	t.Helper()
	log, err := os.Create(logPath)
	must(t, err)
	defer log.Close()
	cmd := b.Command(t, "kafka.Kafka", config)
	cmd.Stdout = log
	cmd.Stderr = log
	must(t, cmd.Start())

	running, exited := context.WithCancel(context.WithoutCancel(t.Context()))
	go func() {
		_ = cmd.Wait() // It is killed when the test ends, so its status tells nothing.
		exited()
	}()
	t.Cleanup(func() {
		<-running.Done()
		if t.Failed() {
			logged, _ := os.ReadFile(logPath)
			t.Logf("the broker's log:\n%s", logged)
		}
	})
	return running
}

// Command prepares a run of one of Kafka's main classes, such as
// org.apache.kafka.tools.consumer.ConsoleConsumer. It ends with the test at the latest.
func (b *Broker) Command(t testing.TB, class string, args ...string) *exec.Cmd {
	jvm := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-classpath", b.classpath, class}
	return exec.CommandContext(t.Context(), b.java, append(jvm, args...)...)
}

// eventually repeats a check until it returns nil, and fails the test if ctx ends first.
func eventually(ctx context.Context, t testing.TB, check func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for err := check(ctx); err != nil; err = check(ctx) {
		select {
		case <-ctx.Done():
			t.Fatalf("the broker has exited or hangs: %v", err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// freeAddresses returns different loopback addresses on which nothing listened a moment ago.
func freeAddresses(t testing.TB, count int) []string {
	t.Helper()
	var addresses []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
