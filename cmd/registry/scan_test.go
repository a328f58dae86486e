package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
)

// topics is a broker with the topic "orders" of two partitions, and a registry in which
// orders-value has the ids 1 and 2, and orders-key the id 3.
type topics struct {
	*testing.T
	fake     *kfake.Cluster
	producer *kgo.Client
	url      string
	registry *client.Client
}

func startTopics(t *testing.T) *topics {
	t.Parallel()
	w := &topics{T: t}
	var err error
	w.fake, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(2, "orders"))
	w.must(err)
	t.Cleanup(w.fake.Close)
	w.connectProducer()
	w.url, err = serveInProcess(t.TempDir(), t.Cleanup)
	w.must(err)
	w.registry, err = client.New(client.Options{URL: w.url})
	w.must(err)
	w.register("orders-value", `"int"`)
	w.register("orders-value", `"long"`)
	w.register("orders-key", `"string"`)
	return w
}

func (w *topics) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *topics) connectProducer() {
	producer, err := kgo.NewClient(kgo.SeedBrokers(w.fake.ListenAddrs()...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	w.must(err)
	w.Cleanup(producer.Close)
	w.producer = producer
}

func (w *topics) register(subject, schema string) {
	_, err := client.Send[api.Schema](w.Context(), w.registry, "POST", client.Path("subjects", subject, "versions"), model.Content{Text: schema})
	w.must(err)
}

func (w *topics) produce(records ...*kgo.Record) {
	for _, record := range records {
		if record.Topic == "" {
			record.Topic = "orders"
		}
	}
	w.must(w.producer.ProduceSync(w.Context(), records...).FirstErr())
}

// produceIDs appends one value for each id to partition 0.
func (w *topics) produceIDs(ids ...uint32) {
	var records []*kgo.Record
	for _, id := range ids {
		records = append(records, &kgo.Record{Value: framed(id, 14)})
	}
	w.produce(records...)
}

func framed(id uint32, payload ...byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, id), payload...)
}

func (w *topics) guidHeader(id int32) []kgo.RecordHeader {
	schema, err := w.registry.SchemaByID(w.Context(), id, "")
	w.must(err)
	guid := uuid.MustParse(schema.GUID)
	return []kgo.RecordHeader{{Key: "__value_schema_id", Value: append([]byte{1}, guid[:]...)}}
}

func (w *topics) commit(group string, partition int32, offset int64) {
	var offsets kadm.Offsets
	offsets.AddOffset("orders", partition, offset, -1)
	w.must(kadm.NewClient(w.producer).CommitAllOffsets(w.Context(), group, offsets))
}

// expect runs a command line, and looks for patterns in its output, in which spaces are
// collapsed. A pattern that starts with "!" must not match.
func (w *topics) expect(line string, status int, patterns ...string) {
	w.Helper()
	w.expectIn(w.Context(), line, status, patterns...)
}

func (w *topics) expectIn(ctx context.Context, line string, status int, patterns ...string) {
	w.Helper()
	args := append(strings.Fields(line), "--url", w.url)
	if args[0] != "usage" {
		args = append(args, "--brokers", w.fake.ListenAddrs()[0])
	}
	var output strings.Builder
	got := run(ctx, args, streams{in: strings.NewReader(""), out: &output, err: &output})
	text := regexp.MustCompile(` +`).ReplaceAllString(output.String(), " ")
	if got != status {
		w.Errorf("%s exits with %d, want %d:\n%s", line, got, status, text)
	}
	for _, pattern := range patterns {
		expression, unwanted := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+expression).MatchString(text) == unwanted {
			w.Errorf("%s fails %q:\n%s", line, pattern, text)
		}
	}
}

func (w *topics) retention(subject string) scans.Retention {
	retention, err := w.registry.Retention(w.Context(), subject)
	w.must(err)
	return retention
}

func TestAScanCountsEveryFramingAndOnlyReads(t *testing.T) {
	w := startTopics(t)
	w.produce(
		&kgo.Record{Key: framed(3, 0), Value: framed(1, 14)},
		&kgo.Record{Key: []byte("plain"), Value: framed(2, 14)},
		&kgo.Record{Value: framed(1), Headers: w.guidHeader(2)}, // The header counts, not what looks like a frame.
		&kgo.Record{Partition: 1, Key: framed(3, 0), Headers: w.guidHeader(1)},
		&kgo.Record{Partition: 1, Value: []byte(`{"id":7}`)},
		&kgo.Record{Partition: 1, Value: []byte{}},
		&kgo.Record{Partition: 1, Value: framed(99)},
	)
	w.commit("billing", 0, 0)
	w.commit("audit", 0, 1)
	w.commit("done", 0, 3)
	w.commit("done", 1, 4)
	reads := []kmsg.Key{kmsg.ApiVersions, kmsg.Metadata, kmsg.Fetch, kmsg.ListOffsets, kmsg.ListGroups,
		kmsg.FindCoordinator, kmsg.OffsetFetch, kmsg.DescribeConfigs, kmsg.DescribeCluster}
	w.producer.Close()
	w.fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		w.fake.KeepControl()
		if key := kmsg.Key(request.Key()); !slices.Contains(reads, key) {
			t.Errorf("a scan sent %s", key.Name())
		}
		return nil, nil, false
	})

	w.expect("scan --dry-run", 1, "Read 7 records")
	w.expect("scan --show", 0, "No topic")
	w.expect("usage", 0, "retained records are unknown")
	w.expect("scan", 1,
		`values orders-value version 1 \(id 1\) 1 record, not yet passed by billing$`,
		`values orders-value version 2 \(id 2\) 1 record, not yet passed by audit, billing$`,
		`values orders-value version 2 \(GUID \S+\) 1 record`,
		`values id 99, which no schema has 1 record, not yet passed by audit, billing$`,
		`values tombstones 1 record`,
		`values without a schema id 2 records`,
		`keys orders-key version 1 \(id 3\) 2 records`,
		`keys without a schema id 1 record`,
		"!Incomplete")
	held := slices.DeleteFunc(w.retention("orders-value").Topics, func(r scans.Retained) bool { return r.Version != 2 })
	if len(held) != 1 || held[0].Records != 2 {
		t.Errorf("version 2 is retained as %+v, want 2 records in one topic", held)
	}
	w.expect("usage", 0, "Retained records of orders-key", `version 2 values of orders 2 records, not yet passed by audit, billing$`)
	w.expect("usage orders-key --format json", 0, `"records": 2`)
	w.expect("scan --topic orders --topic typo", 2, "typo: there is no such topic")
	w.expect("scan --forget other", 2, "no scan of the cluster")
	w.expect("scan --forget kfake", 0, "Forgot 1 scan")
	w.expect("scan --show --topic orders", 2, "no scan of the topic")
}

func TestATopicInGluesFraming(t *testing.T) {
	w := startTopics(t)
	known, unknown := uuid.UUID{1: 1}, uuid.UUID{1: 2}
	adopted := &glue.DefinitionItem{OfVersion: glue.OfVersion{Subject: "orders-value", Version: 2}, UUID: known.String(), Text: `"long"`}
	w.must(w.registry.Migrate(t.Context(), mirror.Batch{Source: "Glue", Changes: []mirror.Change{{After: mirror.Wrap(adopted)}}}))
	w.produce(
		&kgo.Record{Value: slices.Concat([]byte{3, 0}, known[:], []byte{14})},
		&kgo.Record{Value: slices.Concat([]byte{3, 5}, known[:], []byte("no zlib"))},
		&kgo.Record{Value: framed(2, 16)},
		&kgo.Record{Value: slices.Concat([]byte{3, 0}, unknown[:], []byte{14})},
		&kgo.Record{Value: slices.Concat([]byte{3, 1}, known[:], []byte{14})},
	)
	w.expect("scan", 1,
		`values orders-value version 2 \(Glue UUID `+known.String()+`\) 2 records`,
		`values Glue UUID `+unknown.String()+`, which no schema has 1 record`,
		`values without a schema id 1 record`)
	if held := w.retention("orders-value").Topics; len(held) != 1 || held[0].Version != 2 || held[0].Records != 3 {
		t.Errorf("the subject is retained as %+v, want 3 records of version 2", held)
	}
	if held := w.retention("orders-key").Topics; len(held) != 0 {
		t.Errorf("another subject is retained as %+v", held)
	}
	w.expect("decode --topic orders", 1, `"value":7}$`, `"value":8}$`, "offset 1: .*zlib data is damaged", "offset 3: .*No version has that UUID")
}

func TestAScanResumesThroughRetention(t *testing.T) {
	w := startTopics(t)
	w.produceIDs(1, 1, 2, 1, 2, 2)
	w.expect("scan", 0, `version 1 .* 3 records`, "Read 6 records", "!at most")
	w.produceIDs(2)
	w.expect("scan", 0, `version 1 .* 3 records`, `version 2 .* 4 records`, "Read 1 record ", "!at most")
	w.must(w.fake.DeleteRecords("orders", 0, 2))
	w.expect("scan", 0, `\(id 1\) at most 2 records`, `\(id 2\) 4 records`, "Read 0 records")
	w.expect("scan --full", 0, `\(id 1\) 1 record`, "!at most")
	w.must(w.fake.DeleteRecords("orders", 0, 4))
	w.expect("scan", 0, "!version 1")
	w.must(w.fake.DeleteRecords("orders", 0, 7))
	w.expect("scan", 0, "It holds no records")
}

// Whatever is appended and dropped between scans, a version is listed exactly while it has a
// record, and its count is right or else marked as an upper bound.
func TestResumedScansAgreeWithTheLog(t *testing.T) {
	w := startTopics(t)
	random := rand.New(rand.NewPCG(1, 2))
	var log []uint32
	start := 0
	for range 20 {
		for range 1 + random.IntN(5) {
			log = append(log, 1+random.Uint32N(2))
			w.produceIDs(log[len(log)-1])
		}
		start += random.IntN(len(log) - start + 1)
		w.must(w.fake.DeleteRecords("orders", 0, int64(start)))
		w.expect("scan", 0)
		want := map[int32]int64{}
		for _, id := range log[start:] {
			want[int32(id)]++
		}
		held := w.retention("orders-value").Topics
		wrong := slices.ContainsFunc(held, func(r scans.Retained) bool {
			return want[r.Version] == 0 || r.Records < want[r.Version] || r.Records > want[r.Version] && !r.AtMost
		})
		if wrong || len(held) != len(want) {
			t.Fatalf("the log %v is reported as %+v", log[start:], held)
		}
	}
}

func TestAScanNoticesCompaction(t *testing.T) {
	w := startTopics(t)
	w.must(w.fake.CreateTopic("state", 1, map[string]string{"cleanup.policy": "compact"}))
	put := func(key string, id uint32) {
		w.produce(&kgo.Record{Topic: "state", Key: []byte(key), Value: framed(id)})
	}
	put("kept", 2)
	put("a", 1)
	put("b", 2)
	w.expect("scan --topic state", 0, `\(id 1\) 1 record`)
	w.expect("scan --topic state", 0, `\(id 1\) at most 1 record`, "Read 0 records")
	put("a", 2)
	put("c", 2)
	w.fake.Compact()
	w.expect("scan --topic state", 0, "!id 1", `\(id 2\) 4 records`)
}

func TestAScanNoticesARecreatedOrDeletedTopic(t *testing.T) {
	w := startTopics(t)
	w.produceIDs(1, 1)
	w.expect("scan", 0, "version 1")
	w.must(w.fake.DeleteTopic("orders"))
	w.must(w.fake.CreateTopic("orders", 2, nil))
	w.connectProducer()
	w.produceIDs(2, 2, 2)
	w.expect("scan", 0, "!version 1", `\(id 2\) 3 records`)
	w.must(w.fake.DeleteTopic("orders"))
	w.expect("scan", 0, "orders no longer exists")
	if retention := w.retention("orders-value"); retention.Scanned != 0 {
		t.Errorf("after the topic's end, the registry has %+v", retention)
	}
}

func TestWhatAScanCannotReadIsNotEmpty(t *testing.T) {
	w := startTopics(t)
	w.produce(&kgo.Record{Value: framed(1)}, &kgo.Record{Partition: 1, Value: framed(2)})
	w.commit("billing", 0, 0)
	refuse := func(key kmsg.Key, err *kerr.Error, partitions ...int32) *kfake.FaultHandle {
		return w.fake.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Partitions: partitions, Err: err, Count: -1})
	}

	fault := refuse(kmsg.Fetch, kerr.TopicAuthorizationFailed, 1)
	w.expect("scan", 2, "version 1", "Incomplete: partition 1 was read only up to offset 0 of 1: .*Describe and Read")
	if gaps := w.retention("orders-value").Gaps; len(gaps) != 1 || !strings.Contains(gaps[0], "partition 1") {
		t.Errorf("the subject's gaps are %q", gaps)
	}
	fault.Remove()
	w.expect("scan", 0, "version 2", "!Incomplete")

	for _, key := range []kmsg.Key{kmsg.Fetch, kmsg.ListOffsets, kmsg.Metadata} {
		fault = refuse(key, kerr.TopicAuthorizationFailed)
		w.expect("scan --full", 2, `\(id 1\) at most 1 record`, `\(id 2\) at most 1 record`, "Incomplete: .* could not be read")
		fault.Remove()
	}
	fault = refuse(kmsg.OffsetFetch, kerr.GroupAuthorizationFailed)
	w.expect("scan", 2, `groups' offsets were read: group "billing"`)
	fault.Remove()
}

func TestAnInterruptedScanResumes(t *testing.T) {
	w := startTopics(t)
	w.produceIDs(slices.Repeat([]uint32{1}, 200)...)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	w.fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		time.AfterFunc(200*time.Millisecond, interrupt) // At 10 records a second, the rest would take 20 seconds.
		return nil, nil, false
	})
	w.expectIn(ctx, "scan --rate 10", 2, `up to offset \d+ of 200: the scan was interrupted`, "again resumes")
	partial, err := w.registry.Scan(t.Context(), scans.Topic{Cluster: "kfake", Name: "orders"})
	w.must(err)
	w.expect("scan", 0, `\(id 1\) 200 records`, fmt.Sprintf("Read %d records", 200-partial.Partitions[0].Next))
}

func TestBinaryKeysDoNotCrowdOutTheValues(t *testing.T) {
	w := startTopics(t)
	var records []*kgo.Record
	for i := range uint32(scans.MaxSchemas + 50) {
		records = append(records, &kgo.Record{Key: framed(1000 + i), Value: framed(1)})
	}
	w.produce(append(records, &kgo.Record{Value: framed(2)})...)
	for range 2 {
		w.expect("scan", 0, `\(id 2\) 1 record`, "too many to tell apart 50 records", "995 more ids")
	}
	if gaps := w.retention("orders-key").Gaps; len(gaps) != 1 {
		t.Errorf("the gaps of the keys' subject are %q", gaps)
	}
}

func TestDecodingATopic(t *testing.T) {
	w := startTopics(t)
	w.produce(
		&kgo.Record{Key: framed(3, 2, 'k'), Value: framed(1, 14)},
		&kgo.Record{Key: []byte("\x1b[31m"), Value: []byte{16}, Headers: w.guidHeader(2)},
		&kgo.Record{Key: []byte{0xff}},
		&kgo.Record{Partition: 1, Value: framed(99)},
		&kgo.Record{Partition: 1, Value: framed(1, 18)},
	)
	w.expect("decode --topic orders", 1,
		`^{"partition":0,"offset":0,"time":"20\S+Z","key":"k","value":7}$`,
		`"key":"\\u001b\[31m","value":8}$`,
		`"key":{"base64":"/w=="},"value":null}$`,
		`"key":null,"value":{"base64":"AAAAAGM=","error":"the message names schema 99`,
		`^registry: partition 1, offset 0: `,
		`"value":9}$`)
	w.expect("decode --topic orders --limit 2 --format json", 0, `"value":{"id":1,.*"record":7}}$`, `"key":{"text":`, `!"offset":2`)
	w.expect("decode --topic orders --partition 1 --offset 1", 0, `\A[^\n]*"value":9}\n\z`)
	w.expect("decode --topic orders --partition 2", 2, "from 0 to 1")
	w.expect("decode --topic typo", 2, "no such topic")
	w.expect("decode --topic orders --lines", 2, "leave out")
	w.expect("decode", 2, "need --topic")

	w.must(w.fake.CreateTopic("copy", 1, nil))
	w.produce(&kgo.Record{Topic: "copy", Value: framed(1, 14)})
	w.expect("decode --topic copy", 0, `"value":7`)
}
