package lineage

import (
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const order = `{"type":"record","name":"Order","fields":[{"name":"id","type":"int"},
	{"name":"buyer","type":["null",{"type":"record","name":"Buyer","fields":[{"name":"email","type":"string"}]}]}]}`

func TestTheRealClientReadsEveryTypeOfEvent(t *testing.T) {
	python := harness.Python(t, "openlineage", "jsonschema")
	receiver := harness.NewReceiver(t)
	r := harness.Start(t, "--webhook-hosts=127.0.0.1")
	as := func(user string) harness.Client {
		return harness.Client{URL: strings.Replace(r.URL, "//", "//"+user+":x@", 1)}
	}
	const hook = "/ext/v1/webhooks/catalog"
	r.Call(t, http.MethodPut, hook, map[string]any{"url": receiver.URL, "format": "openlineage", "namespace": "kafka://b:9092", "paused": true}, nil)

	as("shop").Register(t, "orders-value", harness.Schema{Text: order})
	as("shop").Register(t, "orders-key", harness.Schema{Text: `"string"`})
	as("billing").Call(t, http.MethodGet, "/schemas/ids/1", nil, nil)
	r.Register(t, "clicks-value", harness.Schema{Type: "PROTOBUF", Text: `syntax = "proto3"; message C { string url = 1; repeated C next = 2; }`})
	r.Register(t, ":.eu:orders-value", harness.Schema{Type: "JSON", Text: `{"type":"object","properties":{"n":{"type":"integer"}}}`})
	r.Call(t, http.MethodDelete, "/subjects/clicks-value", nil, nil)
	r.Call(t, http.MethodPut, "/config", map[string]string{"compatibility": "FULL"}, nil)
	r.Call(t, http.MethodPut, "/ext/v1/subjects/orders-value/consumers/audit", map[string]int{"version": 1}, nil)
	sunset := time.Now().AddDate(0, 0, 5).Format(time.DateOnly)
	r.Call(t, http.MethodPut, "/ext/v1/subjects/orders-value/deprecation", map[string]string{"sunset": sunset}, nil)
	if answer, err := r.Send(http.MethodPost, "/subjects/orders-value/versions", harness.Schema{Text: `"int"`}); answer.Status != http.StatusConflict {
		t.Fatal(answer, err)
	}
	r.Stop()
	r.Restart() // Usage is looked at only once a minute, so all of it should be stored before the first look.
	r.Call(t, http.MethodPut, hook, map[string]bool{"paused": false}, nil)

	const orders = "COMPLETE schema of orders-value > kafka://b:9092/orders v1 id,buyer(email)"
	want := []string{
		orders, orders, orders,
		"COMPLETE schema of orders-key > schema-registry/orders-key v1 value",
		"COMPLETE schema of clicks-value > kafka://b:9092/clicks v1 url,next",
		"COMPLETE schema of :.eu:orders-value > schema-registry/:.eu:orders-value v1 n",
		"COMPLETE schema of clicks-value > kafka://b:9092/clicks without a schema",
		"COMPLETE settings of the default context",
		"COMPLETE shop > kafka://b:9092/orders",
		"COMPLETE billing < kafka://b:9092/orders",
		"COMPLETE audit (declared) < kafka://b:9092/orders",
		`COMPLETE sunset of subject "orders-value"`,
		"FAIL refusals of orders-value errorMessage",
	}
	var events strings.Builder
	for range 2 * len(want) {
		events.WriteString(receiver.Next(t).Body + "\n")
	}
	read := exec.Command(python, "testdata/read.py")
	read.Stdin = strings.NewReader(events.String())
	output, err := read.CombinedOutput()
	got := strings.Split(strings.TrimSpace(string(output)), "\n")
	slices.Sort(got)
	slices.Sort(want)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%v\n%s\nwant, in some order:\n%s", err, output, strings.Join(want, "\n"))
	}
}
