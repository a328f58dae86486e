package clients

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// A job says how a serializer or a deserializer is set up. Its subject is the topic's "-value".
type job struct {
	URL    string `json:"url"`
	Login  login  `json:"login"`
	Topic  string `json:"topic"`
	Schema schema `json:"schema"`

	Use      use               `json:"use"`
	Metadata map[string]string `json:"metadata,omitempty"` // for useMetadata
	Header   bool              `json:"header"`             // a GUID in a header, not an id in the payload
	Secret   string            `json:"secret,omitempty"`   // of local-kms
	Resolve  bool              `json:"resolve,omitempty"`  // Python reads Avro with Schema, not with the writer's
}

// A login is a user and a password, a bearer token, or nothing.
type login struct {
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	Token    string `json:"token,omitempty"`
}

// A use is the way in which a serializer comes by its schema id.
type use string

const (
	useRegister use = "register" // auto.register.schemas
	useLookup   use = "lookup"   // neither this nor the others
	useLatest   use = "latest"   // use.latest.version
	useMetadata use = "metadata" // use.latest.with.metadata
)

const topic, subject = "orders", "orders-value"

func newJob(url string, s schema, u use) job { return job{URL: url, Topic: topic, Schema: s, Use: u} }

// A record is a value as encoding/json holds it. For Protobuf it is the message's JSON form.
type record map[string]any

// A message is what goes to Kafka.
type message struct {
	Value  []byte `json:"value"`
	Header []byte `json:"header,omitempty"` // the value of schemaHeader
}

const schemaHeader = "__value_schema_id"

// A failure is an error that a client gave its caller.
type failure struct {
	Status int    `json:"status"` // of the registry's answer, or 0 if that is not the cause
	Text   string `json:"text"`
}

func (f *failure) String() string { return fmt.Sprintf("%s (status %d)", f.Text, f.Status) }

// A serde is the serializer and the deserializer of one library.
type serde interface {
	serialize(t *testing.T, j job, r record) (message, *failure)
	deserialize(t *testing.T, j job, m message) (record, *failure)
}

type client struct {
	name string
	serde
}

var (
	confluentGo     = client{"confluent-go", goSerde{}}
	confluentPython = client{"confluent-python", &driver{command: pythonDriver}}
	confluentNode   = client{"confluent-node", &driver{command: nodeDriver("confluent.js")}}
	kafkaJS         = client{"kafkajs", &driver{command: nodeDriver("kafkajs.js")}}

	confluentClients = []client{confluentGo, confluentPython, confluentNode}
	allClients       = append(slices.Clone(confluentClients), kafkaJS)
)

// write serializes a record that has to be accepted.
func (c client) write(t *testing.T, j job, r record) message {
	t.Helper()
	m, err := c.serialize(t, j, r)
	if err != nil {
		t.Fatalf("%s writing %v: %v", c.name, r, err)
	}
	return m
}

// refuse serializes a record that has to fail, with the given status from the registry.
func (c client) refuse(t *testing.T, j job, r record, status int) *failure {
	t.Helper()
	_, err := c.serialize(t, j, r)
	if err == nil || err.Status != status {
		t.Fatalf("%s writing %v: got %v, want a failure with status %d", c.name, r, err, status)
	}
	return err
}

// expect deserializes a message and compares the result.
func (c client) expect(t *testing.T, j job, m message, want record) {
	t.Helper()
	got, err := c.deserialize(t, j, m)
	if err != nil {
		t.Fatalf("%s reading %q: %v", c.name, m.Value, err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s read %v, want %v", c.name, got, want)
	}
}

// forEach runs a test for every client in every format, each on a registry of its own.
func forEach(t *testing.T, clients []client, test func(*testing.T, client, format, *harness.Registry)) {
	t.Parallel()
	for _, c := range clients {
		for _, f := range formats {
			t.Run(c.name+"/"+f.dir, func(t *testing.T) {
				t.Parallel()
				test(t, c, f, harness.Start(t))
			})
		}
	}
}

func parseRecord(text string) (r record) {
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		panic(err)
	}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
