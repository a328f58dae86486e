//go:build glue

package glue

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// job asks a client to read Bytes, or else to write a record. It also says what must come of that.
type job struct {
	Schema     string `json:"schema"`
	Format     string `json:"format"`
	Definition string `json:"definition"`
	// Record is JSON, and Message is the full name of its type in Protobuf.
	Record   string `json:"record"`
	Message  string `json:"message"`
	Compress bool   `json:"compress"`
	// LookUpOnly turns auto-registration off. Version is a UUID to write without asking the registry.
	LookUpOnly bool   `json:"lookUpOnly"`
	Version    string `json:"version,omitempty"`
	// Bytes is a framed record in hexadecimal.
	Bytes string `json:"bytes,omitempty"`

	// refusal is a part of the error that the job must end in.
	refusal string
}

// String leaves out the definition, which is long.
func (j job) String() string {
	return fmt.Sprintf("the record %s %s in %s (compressed: %t, bytes: %q)", j.Message, j.Record, j.Schema, j.Compress, j.Bytes)
}

// format has a schema, a compatible change of it and a break, each with a record.
type format struct {
	name                   string
	first, evolved, broken [2]string
}

func avroWith(fields string) string {
	return `{"type":"record","name":"Order","fields":[` + fields + `]}`
}

func jsonWith(properties string) string {
	return `{"type":"object","additionalProperties":false,"properties":{` + properties + `}}`
}

// protobufWith declares its messages in another order than that of their names, by which Glue numbers them.
func protobufWith(fields string) string {
	return `syntax = "proto3"; message Zone {} message Order { ` + fields + ` } message Address {} message Buyer {}`
}

var formats = []format{
	{
		name:    "AVRO",
		first:   [2]string{avroWith(`{"name":"id","type":"int"}`), `{"id":1}`},
		evolved: [2]string{avroWith(`{"name":"id","type":"int"},{"name":"note","type":"string","default":""}`), `{"id":2,"note":"gift"}`},
		broken:  [2]string{avroWith(`{"name":"id","type":"string"}`), `{"id":"three"}`},
	},
	{
		name:    "JSON",
		first:   [2]string{jsonWith(`"id":{"type":"integer"}`), `{"id":1}`},
		evolved: [2]string{jsonWith(`"id":{"type":"integer"},"note":{"type":"string"}`), `{"id":2,"note":"gift"}`},
		broken:  [2]string{jsonWith(`"id":{"type":"string"}`), `{"id":"three"}`},
	},
	{
		name:    "PROTOBUF",
		first:   [2]string{protobufWith(`int32 id = 1;`), `{"id":1}`},
		evolved: [2]string{protobufWith(`int32 id = 1; string note = 2;`), `{"id":2}`},
		broken:  [2]string{protobufWith(`string id = 1;`), `{"id":"three"}`},
	},
}

// evolution is the jobs of one client that take a schema of each format through a change and a break.
func evolution(client string) (jobs []job) {
	for _, f := range formats {
		write := func(version [2]string, compress bool, refusal string) job {
			j := job{Schema: client + "-" + f.name, Format: f.name, Definition: version[0], Record: version[1], Compress: compress, refusal: refusal}
			if f.name == "PROTOBUF" {
				j.Message = "Order"
			}
			return j
		}
		jobs = append(jobs, write(f.first, false, ""), write(f.evolved, true, ""), write(f.broken, false, "is in FAILURE status"),
			write(f.first, true, ""), write(f.evolved, false, ""))
	}
	return jobs
}

// numbered is a file in which Glue's indexes depend on nested messages and on the entries of maps.
const numbered = `syntax = "proto3";
package shop.v1;
import "google/protobuf/timestamp.proto";
import "google/type/money.proto";

message Zone { int32 id = 1; }
message Order {
  int32 id = 1;
  map<string, Line> lines_by_sku = 2;
  map<int32, string> codes = 3;
  google.protobuf.Timestamp at = 4;
  google.type.Money total = 5;
  message Payment { int32 id = 1; }
  message Line {
    int32 id = 1;
    message Discount { int32 id = 1; }
  }
}
message Address { int32 id = 1; }
`

// withGlueTypes imports the files that Glue has built in and Confluent has not.
const withGlueTypes = `syntax = "proto3";
package shop.v1;
import "additionalTypes/decimal.proto";
import "google/type/localized_text.proto";
message Item { int32 id = 1; additionalTypes.Decimal price = 2; google.type.LocalizedText name = 3; }
`

// everyMessage writes a record of each message of [numbered].
func everyMessage(schema, version string) (jobs []job) {
	for _, name := range []string{"Zone", "Order", "Order.Payment", "Order.Line", "Order.Line.Discount", "Address"} {
		jobs = append(jobs, job{Schema: schema, Format: "PROTOBUF", Definition: numbered, Record: `{"id":7}`, Message: "shop.v1." + name, Version: version})
	}
	return jobs
}

// work has a client do some jobs, checks the results, and returns a job that reads each record that was written.
func (e endpoint) work(t *testing.T, jobs []job, program string, args ...string) (reads []job) {
	t.Helper()
	var input strings.Builder
	for _, j := range jobs {
		line, _ := json.Marshal(j)
		fmt.Fprintf(&input, "%s\n", line)
	}
	output := json.NewDecoder(strings.NewReader(e.run(t, input.String(), program, args...)))
	for _, j := range jobs {
		var result struct{ Bytes, Record, Message, Error string }
		if err := output.Decode(&result); err != nil {
			t.Fatal(err)
		}
		if (result.Error == "") != (j.refusal == "") || !strings.Contains(result.Error, j.refusal) {
			t.Errorf("%v gives the error %q", j, result.Error)
			continue
		}
		wasRead := j.Bytes != "" || result.Record != ""
		if wasRead && (strings.ReplaceAll(result.Record, " ", "") != j.Record || result.Message != j.Message) {
			t.Errorf("%v is read as %+v", j, result)
		}
		if j.Bytes == "" && j.refusal == "" {
			if header := map[bool]string{false: "0300", true: "0305"}[j.Compress]; !strings.HasPrefix(result.Bytes, header) {
				t.Errorf("%v is written as %s, want it to start with %s", j, result.Bytes, header)
			}
			j.Bytes = result.Bytes
			reads = append(reads, j)
		}
	}
	return reads
}

// decodeAll has the command and the route decode some records that clients have written.
func (e endpoint) decodeAll(t *testing.T, records []job) {
	t.Helper()
	var lines strings.Builder
	for _, j := range records {
		fmt.Fprintln(&lines, j.Bytes)
	}
	file := harness.WriteFile(t, "records.txt", lines.String())
	result := harness.Run(t, "decode", "--url", e.confluent.URL, "--lines", "--format", "json", file)
	if result.Code != 0 {
		t.Fatalf("decode exits with %d:\n%s", result.Code, result.Stderr)
	}
	type decoded struct {
		Subject, RecordType string
		Record              json.RawMessage
	}
	output := json.NewDecoder(strings.NewReader(result.Stdout))
	for _, j := range records {
		var byCommand, byRoute decoded
		if err := output.Decode(&byCommand); err != nil {
			t.Fatal(err)
		}
		e.confluent.Call(t, http.MethodPost, "/ext/v1/decode", map[string]string{"message": j.Bytes}, &byRoute)
		for _, got := range []decoded{byCommand, byRoute} {
			wrongType := j.Message != "" && got.RecordType != j.Message
			if string(got.Record) != j.Record || got.Subject != j.Schema || wrongType {
				t.Errorf("%v is decoded as %s %s in %s", j, got.RecordType, got.Record, got.Subject)
			}
		}
	}
}

func TestBothClientsWriteReadEvolveAndAreStopped(t *testing.T) {
	t.Parallel()
	python := harness.Python(t, "boto3", "fastavro")
	java := harness.Tool(t, "java")
	serde := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-classpath", harness.Classpath(t, "glue"), "testdata/Serde.java"}
	_, e := start(t)

	// The two subjects that Confluent's API fills return another text than the serializer has: the
	// stored one, as it is or normalized. Glue's indexes must hold there too.
	for _, subject := range []string{"normalized", "confluent-normalized"} {
		e.confluent.Call(t, http.MethodPut, "/config/"+subject, map[string]bool{"normalize": true}, nil)
	}
	var lookups []job
	for _, subject := range []string{"confluent", "confluent-normalized"} {
		e.confluent.Register(t, subject, harness.Schema{Type: "PROTOBUF", Text: numbered})
		// Python writes a record only so that its frame tells the version's UUID.
		lookups = append(lookups, job{Schema: subject, Format: "PROTOBUF", Definition: numbered, Record: `{"id":7}`, Message: "Zone"})
	}
	e.confluent.Register(t, "confluent-avro", harness.Schema{Text: formats[0].first[0]})

	fromPython := e.work(t, slices.Concat(lookups, evolution("python")), python, "testdata/records.py")
	if t.Failed() {
		return
	}
	jobs := slices.Concat(evolution("java"), fromPython[len(lookups):], everyMessage("glue", ""), everyMessage("normalized", ""))
	for _, found := range fromPython[:len(lookups)] {
		id := found.Bytes[4:36]
		jobs = append(jobs, everyMessage(found.Schema, strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-"))...)
	}
	avro := job{Format: "AVRO", Definition: formats[0].first[0], Record: formats[0].first[1], LookUpOnly: true}
	known, unknown, failed := avro, avro, evolution("java")[2]
	known.Schema = "confluent-avro"
	unknown.Schema = "unknown"
	unknown.refusal = "Failed to auto-register"
	failed.refusal = "status is FAILURE"
	item := job{Schema: "item", Format: "PROTOBUF", Definition: withGlueTypes, Record: `{"id":7}`, Message: "shop.v1.Item"}
	fromJava := e.work(t, append(jobs, known, unknown, failed, item), java, serde...)

	e.decodeAll(t, slices.Concat(fromPython[len(lookups):], fromJava))

	// After a migration, the records are read from the copy. The breaks are left behind.
	// The UUIDs of normalized versions hold for texts that only `migrate --from` would bring along.
	for _, subject := range []string{"normalized", "confluent-normalized"} {
		e.confluent.Call(t, http.MethodDelete, "/subjects/"+subject, nil, nil)
	}
	fromJava = slices.DeleteFunc(fromJava, func(j job) bool { return strings.HasSuffix(j.Schema, "normalized") })
	_, copied := start(t)
	if report := e.migrate(t, copied, 0); !strings.Contains(report, "6 versions with the status FAILURE") {
		t.Errorf("the migration does not name the failures:\n%s", report)
	}
	copied.decodeAll(t, fromJava)

	// Python numbers only the messages of a file without a package.
	fromJava = slices.DeleteFunc(fromJava, func(j job) bool { return strings.HasPrefix(j.Message, "shop.") })
	e.work(t, fromJava, python, "testdata/records.py")
	copied.work(t, fromJava, python, "testdata/records.py")

	for _, client := range []string{"java", "python"} {
		for _, f := range formats {
			var versions []int
			e.confluent.Call(t, http.MethodGet, "/subjects/"+client+"-"+f.name+"/versions", nil, &versions)
			if !slices.Equal(versions, []int{1, 2}) {
				t.Errorf("%s has left the versions %v in %s, want 1 and 2", client, versions, f.name)
			}
		}
	}
}
