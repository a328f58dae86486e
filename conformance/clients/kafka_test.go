package clients

import (
	"net/http"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

// TestOverKafka holds everything that needs a broker, so that one JVM serves it all.
// Each subtest has a registry and a topic of its own.
func TestOverKafka(t *testing.T) {
	t.Parallel()
	broker := kafka.Start(t)
	t.Run("Flink SQL", func(t *testing.T) { testFlinkSQL(t, broker) })
	t.Run("examples", func(t *testing.T) { testExamples(t, broker) })
	t.Run("Go and Python", func(t *testing.T) { testGoAndPythonShareATopic(t, broker) })
	t.Run("a version is retired", func(t *testing.T) { testRetiringAVersion(t, broker) })
	t.Run("the registry crashes", func(t *testing.T) { testGoApplicationWhileTheRegistryCrashes(t, broker) })
}

// testGoAndPythonShareATopic has each client write with two versions of a schema, and read all four records.
func testGoAndPythonShareATopic(t *testing.T, broker *kafka.Broker) {
	both := []client{confluentGo, confluentPython}
	t.Parallel()
	for _, f := range formats {
		t.Run(f.dir, func(t *testing.T) {
			registry := harness.Start(t)
			at := newTopic(t, broker, "shared-"+f.dir)
			first := newJob(registry.URL, f.load(t, "order"), useRegister)
			first.Topic = at.Topic
			second := newJob(registry.URL, f.load(t, "order-extended"), useRegister)
			second.Topic = at.Topic
			second.Header = true

			for _, c := range both {
				c.kafka().produce(t, at, c.write(t, first, order))
			}
			for _, c := range both {
				c.kafka().produce(t, at, c.write(t, second, extendedOrder))
			}
			for _, c := range both {
				messages := c.kafka().consume(t, at, 4)
				c.expect(t, first, messages[0], order)
				c.expect(t, first, messages[1], order)
				c.expect(t, second, messages[2], extendedOrder)
				c.expect(t, second, messages[3], extendedOrder)
			}
		})
	}
}

// A release is a version of an application: its serializer's setup, a value, and that value as a record.
type release struct {
	job    job
	value  any
	record record
}

// releases returns a first version, a compatible one and a breaking one. All use the serializer's
// defaults, which derive the schema from the type of the value.
func releases(t *testing.T, f format, url string) (first, second, breaking release) {
	if f == protobufFormat {
		fromFile := func(name string, r record) release {
			s := f.load(t, name)
			return release{newJob(url, s, useRegister), goValue(t, s, r), r}
		}
		return fromFile("order", order), fromFile("order-extended", extendedOrder), fromFile("order-broken", brokenOrder)
	}
	j := newJob(url, schema{Schema: harness.Schema{Type: f.schemaType}}, useRegister)
	{
		type Order struct {
			Total int32 `avro:"total" json:"total"`
		}
		first = release{j, &Order{3}, record{"total": 3.0}}
	}
	{
		type Order struct {
			Total float64 `avro:"total" json:"total"`
		}
		second = release{j, &Order{7.25}, record{"total": 7.25}}
	}
	type Order struct {
		Total string `avro:"total" json:"total"`
	}
	return first, second, release{job: j, value: &Order{"plenty"}}
}

func testGoApplicationWhileTheRegistryCrashes(t *testing.T, broker *kafka.Broker) {
	forEach(t, []client{confluentGo}, func(t *testing.T, c client, f format, registry *harness.Registry) {
		at := newTopic(t, broker, "crashes-"+f.dir)
		first, second, breaking := releases(t, f, registry.URL)
		for _, r := range []*release{&first, &second, &breaking} {
			r.job.Topic = at.Topic
		}
		second.job.Header = true
		deployed := []release{first, first, second}
		for _, r := range deployed {
			m, err := goSerde{}.serializeValue(t, r.job, r.value)
			if err != nil {
				t.Fatalf("writing %v: %v", r.record, err)
			}
			c.kafka().produce(t, at, m)
			registry.Restart()
		}
		if _, err := (goSerde{}).serializeValue(t, breaking.job, breaking.value); err == nil || err.Status != http.StatusConflict {
			t.Errorf("the breaking release got %v, want a conflict", err)
		}
		hasVersions(t, registry.Client, at.subject(), 2)

		for i, m := range c.kafka().consume(t, at, len(deployed)) {
			c.expect(t, second.job, m, deployed[i].record)
		}
	})
}
