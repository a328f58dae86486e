package clients

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func pythonDriver(t *testing.T) *exec.Cmd {
	return exec.Command(harness.Python(t, "confluent_kafka"), filepath.Join("python", "confluent_driver.py"))
}

func nodeDriver(script string) func(*testing.T) *exec.Cmd {
	return func(t *testing.T) *exec.Cmd {
		return exec.Command(harness.Node(t, "node"), filepath.Join("node", script))
	}
}

// A driver is a client in another language. Loading one takes seconds, so all tests share a process,
// which answers one line of JSON with another and ends when the test binary's exit closes its input.
type driver struct {
	command func(*testing.T) *exec.Cmd

	mu      sync.Mutex
	input   io.Writer
	replies *json.Decoder
}

// An exchange is a line in either direction. A request has a job and either a record or a message;
// the reply has the other of the two, or a failure.
type exchange struct {
	Job     *job     `json:"job,omitempty"`
	Record  record   `json:"record,omitempty"`
	Message message  `json:"message,omitzero"`
	Failure *failure `json:"failure,omitempty"`

	// A request with a place and no job goes to Kafka: it produces its message, or consumes Count messages.
	Place    *place    `json:"place,omitempty"`
	Count    int       `json:"count,omitempty"`
	Messages []message `json:"messages,omitempty"`
}

func (d *driver) serialize(t *testing.T, j job, r record) (message, *failure) {
	reply := d.ask(t, exchange{Job: &j, Record: r})
	return reply.Message, reply.Failure
}

func (d *driver) deserialize(t *testing.T, j job, m message) (record, *failure) {
	reply := d.ask(t, exchange{Job: &j, Message: m})
	return reply.Record, reply.Failure
}

func (d *driver) ask(t *testing.T, request exchange) (reply exchange) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.input == nil {
		d.start(t)
	}
	must(t, json.NewEncoder(d.input).Encode(request))
	if err := d.replies.Decode(&reply); err != nil {
		t.Fatalf("the client's process gave no reply (its errors are above): %v", err)
	}
	return reply
}

func (d *driver) start(t *testing.T) {
	cmd := d.command(t)
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	d.input, d.replies = input, json.NewDecoder(output)
}
