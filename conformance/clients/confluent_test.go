package clients

import (
	"encoding/json"
	"errors"
	"maps"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rest"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rules/cel"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rules/encryption"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rules/encryption/localkms"
	base "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
)

// goSerde is confluent-kafka-go.
type goSerde struct{}

func (g goSerde) serialize(t *testing.T, j job, r record) (message, *failure) {
	return g.serializeValue(t, j, goValue(t, j.Schema, r))
}

func goValue(t *testing.T, s schema, r record) any {
	if s.descriptor == nil {
		return new(map[string]any(maps.Clone(r))) // Rules change the value in place.
	}
	text, err := json.Marshal(r)
	must(t, err)
	value := dynamicpb.NewMessage(s.descriptor)
	must(t, protojson.Unmarshal(text, value))
	return value
}

// serializeValue takes a Go value, from whose type the serializer derives a schema if the job has no text.
func (goSerde) serializeValue(t *testing.T, j job, value any) (message, *failure) {
	registry := goRegistryClient(t, j)
	config, err := goSerializerConfig(t, registry, j)
	if err != nil {
		return message{}, goFailure(err)
	}
	headers, payload, err := goSerializer(t, registry, j, config).SerializeWithHeaders(j.Topic, value)
	m := message{Value: payload}
	if len(headers) > 0 {
		m.Header = headers[0].Value
	}
	return m, goFailure(err)
}

func (goSerde) deserialize(t *testing.T, j job, m message) (record, *failure) {
	var headers []kafka.Header
	if m.Header != nil {
		headers = []kafka.Header{{Key: schemaHeader, Value: m.Header}}
	}
	value, err := goDeserializer(t, goRegistryClient(t, j), j).DeserializeWithHeaders(j.Topic, headers, m.Value)
	if err != nil {
		return nil, goFailure(err)
	}
	text, err := json.Marshal(value)
	if value, ok := value.(proto.Message); ok {
		text, err = protojson.Marshal(value)
	}
	must(t, err)
	return parseRecord(string(text)), nil
}

func goFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Text: err.Error()}
	if refusal, ok := errors.AsType[*rest.Error](err); ok {
		// The client keeps only the error code, which starts with the status.
		for f.Status = refusal.Code; f.Status > 999; {
			f.Status /= 10
		}
	}
	return f
}

func goRegistryClient(t *testing.T, j job) schemaregistry.Client {
	config := schemaregistry.NewConfig(j.URL)
	if j.Login.User != "" {
		config = schemaregistry.NewConfigWithBasicAuthentication(j.URL, j.Login.User, j.Login.Password)
	} else if j.Login.Token != "" {
		config = schemaregistry.NewConfigWithBearerAuthentication(j.URL, j.Login.Token, "cluster", "pool")
	}
	registry, err := schemaregistry.NewClient(config)
	must(t, err)
	return registry
}

// goSerializerConfig also registers or looks up an Avro or JSON text, since those two serializers
// can be given a schema only by its id.
func goSerializerConfig(t *testing.T, registry schemaregistry.Client, j job) (config base.SerializerConfig, err error) {
	config = *base.NewSerializerConfig()
	config.AutoRegisterSchemas = j.Use == useRegister
	config.UseLatestVersion = j.Use == useLatest
	config.UseLatestWithMetadata = j.Metadata
	if j.Schema.descriptor != nil || j.Schema.Text == "" {
		return config, nil
	}

	var info schemaregistry.SchemaInfo
	text, err := json.Marshal(j.Schema.Schema)
	must(t, errors.Join(err, json.Unmarshal(text, &info)))
	switch j.Use {
	case useRegister:
		config.AutoRegisterSchemas = false
		config.UseSchemaID, err = registry.Register(j.Topic+"-value", info, false)
	case useLookup:
		config.UseSchemaID, err = registry.GetID(j.Topic+"-value", info, false)
	}
	return config, err
}

func goSerializer(t *testing.T, registry schemaregistry.Client, j job, config base.SerializerConfig) base.Serializer {
	finish := func(s *base.BaseSerializer) {
		must(t, s.SetRuleRegistry(goRules(), map[string]string{"secret": j.Secret}))
		if j.Header {
			s.SchemaIDSerializer = base.HeaderSchemaIDSerializer
		}
	}
	switch j.Schema.Type {
	case avroFormat.schemaType:
		s, err := avrov2.NewSerializer(registry, base.ValueSerde, &avrov2.SerializerConfig{SerializerConfig: config})
		must(t, err)
		finish(&s.BaseSerializer)
		return s
	case jsonFormat.schemaType:
		s, err := jsonschema.NewSerializer(registry, base.ValueSerde, &jsonschema.SerializerConfig{SerializerConfig: config, EnableValidation: true})
		must(t, err)
		finish(&s.BaseSerializer)
		return s
	}
	s, err := protobuf.NewSerializer(registry, base.ValueSerde, &protobuf.SerializerConfig{SerializerConfig: config})
	must(t, err)
	finish(&s.BaseSerializer)
	return s
}

func goDeserializer(t *testing.T, registry schemaregistry.Client, j job) base.Deserializer {
	finish := func(d *base.BaseDeserializer) {
		must(t, d.SetRuleRegistry(goRules(), map[string]string{"secret": j.Secret}))
		d.MessageFactory = func(_, name string) (any, error) {
			if j.Schema.descriptor == nil {
				return &map[string]any{}, nil
			}
			if name != j.Schema.Message {
				t.Errorf("the registry's schema makes the record a %s, want %s", name, j.Schema.Message)
			}
			return dynamicpb.NewMessage(j.Schema.descriptor), nil
		}
	}
	switch j.Schema.Type {
	case avroFormat.schemaType:
		d, err := avrov2.NewDeserializer(registry, base.ValueSerde, avrov2.NewDeserializerConfig())
		must(t, err)
		finish(&d.BaseDeserializer)
		return d
	case jsonFormat.schemaType:
		d, err := jsonschema.NewDeserializer(registry, base.ValueSerde, &jsonschema.DeserializerConfig{EnableValidation: true})
		must(t, err)
		finish(&d.BaseDeserializer)
		return d
	}
	d, err := protobuf.NewDeserializer(registry, base.ValueSerde, protobuf.NewDeserializerConfig())
	must(t, err)
	finish(&d.BaseDeserializer)
	return d
}

// goRules returns rule executors for one job.
func goRules() *base.RuleRegistry {
	rules := base.NewRuleRegistry()
	rules.RegisterExecutor(cel.NewExecutor())
	rules.RegisterExecutor(encryption.NewFieldExecutor())
	return &rules
}

func init() {
	localkms.Register()
	*base.GlobalRuleRegistry() = base.NewRuleRegistry() // The global executors would bind to the first registry that they meet.
}
