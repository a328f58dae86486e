package clients

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

// testRetiringAVersion follows a topic from two live versions to the delete of the first.
// Version 2 adds a field with a default, and version 3 would take that default away.
func testRetiringAVersion(t *testing.T, broker *kafka.Broker) {
	t.Parallel()
	registry := harness.Start(t, "--webhook-hosts", "127.0.0.1")
	at := newTopic(t, broker, "sales")
	v1, v2, v3 := avroFormat.load(t, "order"), avroFormat.load(t, "order-extended"), avroFormat.load(t, "order-required")
	owner := newTerminal(t, registry, broker)
	owner.save("order.avsc", v3.Text)
	till := service{"till", confluentGo, registry.URL, at}
	web := service{"web", confluentPython, registry.URL, at}
	billing := service{"billing", confluentPython, registry.URL, at}
	shipping := service{"shipping", confluentGo, registry.URL, at}

	t.Log("Two producers and two consumers are on different versions, and billing lags.")
	till.send(t, v1, order, order)
	web.send(t, v2, extendedOrder)
	billing.receive(t, v1, order)
	shipping.receive(t, v2, order, order, extendedOrder)
	owner.run(0, "registry consume sales-value --at 1 --as billing")
	// Go's serializer is given its schema by id, and so fetches it as a consumer would.
	owner.run(0, "registry usage sales-value",
		`version 1 .*\n +producer +till .*\n +consumer +shipping .*\n +consumer +billing .*\n +consumer +till .*\n`+
			`.*version 2 .*\n +producer +web .*\n +consumer +shipping .*\nWatched`)

	t.Log("BACKWARD passes version 3. The retained records stop it, also once nobody writes version 1.")
	owner.run(0, "registry check --subject sales-value order.avsc",
		`version 1, which is still produced by till`, `(?m)^compatible \(BACKWARD\)`)
	commands, refusal := readmeRefusal(t)
	owner.run(1, commands, refusal)
	till.send(t, v2, extendedOrder)
	refused := web.refuse(t, web.job(v3), extendedOrder, http.StatusConflict)
	if !strings.Contains(refused.Text, "the topic sales (2 records") {
		t.Errorf("the serializer was told %v, want the retained records", refused)
	}

	t.Log("Version 1 is deprecated, and its sunset comes while it is still in use.")
	receiver := harness.NewReceiver(t)
	owner.run(0, "registry webhooks team --events sunset --to "+receiver.URL)
	owner.run(0, "registry deprecate sales-value 1 --sunset 1s --message 'Read the note'")
	owner.run(0, "registry deprecations", "producer till", "consumer billing", `declared consumer "billing"`, "topic sales")
	for sunsetCame := false; !sunsetCame; {
		sunsetCame = strings.Contains(receiver.Next(t).Body, `"message":"Read the note","withinDays":0`)
	}
	owner.run(1, "registry delete sales-value 1", "producer till", `declared consumer "billing"`, "not yet read by billing")

	t.Log("The last consumer moves on.")
	withDefault := parseRecord(`{"id": "o-1", "total": 12.5, "email": "zoë@example.com", "note": ""}`)
	billing.receive(t, v2, withDefault, extendedOrder, extendedOrder)
	owner.run(0, "registry consume sales-value --at 2 --as billing")
	registry.Stop()
	registry.Flags = append(registry.Flags, "--in-use-for", "1ms") // This stands for a month without requests.
	registry.Restart()
	owner.run(0, "registry usage sales-value", `version 1 .*\n +producer +till .*\n +consumer +billing .* 2 requests`)
	owner.run(0, `registry scan --brokers "$BROKERS" --topic sales`)
	owner.run(1, "registry delete sales-value 1", `is in use by the topic sales \(2 records at [^;]*\)\. Add --force`)

	t.Log("Its records expire, so version 1 can go and version 3 can come.")
	broker.Expire(t, at.Topic, 0, 2)
	owner.run(0, `registry scan --brokers "$BROKERS" --topic sales`)
	owner.run(0, "registry deprecations", `no known user\nnote`)
	owner.run(0, "registry delete sales-value 1", `^Soft-deleted`)
	owner.run(0, "registry delete sales-value 1 --permanent", `^Erased`)
	web.send(t, v3, extendedOrder)
	auditor := service{"auditor", confluentPython, registry.URL, at}
	auditor.receive(t, v3, extendedOrder, extendedOrder, extendedOrder)
}

// A service is an application with a user name and a consumer group of its own. Each call starts it anew.
type service struct {
	name string
	client
	url string
	at  place
}

func (s service) job(version schema) job {
	j := newJob(s.url, version, useRegister)
	j.Topic = s.at.Topic
	j.Login = login{User: s.name, Password: "unchecked"}
	j.Resolve = true
	j.Header = s.client == confluentPython // The topic gets both framings.
	return j
}

func (s service) send(t *testing.T, version schema, records ...record) {
	t.Helper()
	for _, r := range records {
		s.kafka().produce(t, s.at, s.write(t, s.job(version), r))
	}
}

func (s service) receive(t *testing.T, version schema, want ...record) {
	t.Helper()
	s.at.Group = s.name
	for i, m := range s.kafka().consume(t, s.at, len(want)) {
		s.expect(t, s.job(version), m, want[i])
	}
}

// A terminal is a shell in a folder of its own, which knows the registry and the broker.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

func newTerminal(t *testing.T, registry *harness.Registry, broker *kafka.Broker) terminal {
	dir := t.TempDir()
	must(t, os.Symlink(harness.Binary(t), filepath.Join(dir, "registry")))
	return terminal{t: t, dir: dir, env: []string{"PATH=" + dir, "REGISTRY_URL=" + registry.URL, "BROKERS=" + broker.Address}}
}

func (term terminal) save(name, text string) {
	must(term.t, os.WriteFile(filepath.Join(term.dir, name), []byte(text), 0o600))
}

// run expects an exit status of some commands, and output that matches each pattern.
func (term terminal) run(status int, commands string, patterns ...string) {
	t := term.t
	t.Helper()
	shell := exec.CommandContext(t.Context(), harness.Tool(t, "bash"), "-e", "-c", commands)
	shell.Dir = term.dir
	shell.Env = term.env
	output, err := shell.CombinedOutput()
	if shell.ProcessState.ExitCode() != status {
		t.Fatalf("%s: got %v, want the status %d\n%s", commands, err, status, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(output) {
			t.Errorf("%s: nothing matches %s in\n%s", commands, pattern, output)
		}
	}
}

// readmeRefusal gives the README's commands for this test, and the output that it shows as a pattern.
func readmeRefusal(t *testing.T) (commands, output string) {
	readme, err := os.ReadFile(filepath.Join(harness.Root(t), "README.md"))
	must(t, err)
	blocks := regexp.MustCompile("(?s)retire_test.go -->\n```sh\n(.*?)```\n\n```\n(.*?)```").FindSubmatch(readme)
	if blocks == nil {
		t.Fatal("the README shows no refusal for this test")
	}
	const timestamp = `\d{4}-\d\d-\d\dT[\d:]+Z`
	output = regexp.MustCompile(timestamp).ReplaceAllLiteralString(regexp.QuoteMeta(string(blocks[2])), timestamp)
	// The README wraps long lines.
	return string(blocks[1]), strings.Join(strings.Fields(output), `\s+`)
}
