package migrate_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/awsglue"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
)

// Here our own Glue API stands in for AWS's, since it has the failures, deletes and checkpoints
// that moto lacks. conformance/glue migrates from moto.

// glue sends lines such as `GetSchema {...}`, and returns the last answer.
func (n *node) glue(lines ...string) (body string) {
	n.t.Helper()
	for _, line := range lines {
		operation, input, _ := strings.Cut(line, " ")
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(input))
		request.Header.Set("Content-Type", "application/x-amz-json-1.1")
		request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
		answer := httptest.NewRecorder()
		n.current.Load().Glue().ServeHTTP(answer, request)
		body = answer.Body.String()
		if answer.Code != http.StatusOK {
			n.t.Fatalf("%s: %d %s", line, answer.Code, body)
		}
	}
	return body
}

// glueSource fails the test if it is sent an operation that writes.
func (n *node) glueSource() *migrate.Source {
	reads := regexp.MustCompile(`^AWSGlue\.(Get|List|Query)`)
	web := httptest.NewServer(before(func(r *http.Request) {
		if operation := r.Header.Get("X-Amz-Target"); !reads.MatchString(operation) {
			n.t.Errorf("the source was sent %s", operation)
		}
	})(n.current.Load().Glue()))
	n.t.Cleanup(web.Close)
	c, err := awsglue.New(web.URL, func(string) string { return "dummy" })
	must(n.t, err)
	return migrate.FromGlue(c, nil)
}

func onSchema(operation, name string, members ...string) string {
	id := fmt.Sprintf(`"SchemaId":{"RegistryName":"shop","SchemaName":%q}`, name)
	return operation + " {" + strings.Join(append(members, id), ",") + "}"
}

func createSchema(name, format, text string, members ...string) string {
	return fmt.Sprintf(`CreateSchema {"RegistryId":{"RegistryName":"shop"},"SchemaName":%q,"DataFormat":%q,"SchemaDefinition":%q%s}`,
		name, format, text, strings.Join(append([]string{""}, members...), ","))
}

func addVersion(name, text string) string {
	return onSchema("RegisterSchemaVersion", name, fmt.Sprintf(`"SchemaDefinition":%q`, text))
}

func numbered(number int) string {
	return fmt.Sprintf(`"SchemaVersionNumber":{"VersionNumber":%d}`, number)
}

// glueData leaves orders with the versions 1 and 3, and 5 as its next number.
var glueData = []string{
	`CreateRegistry {"RegistryName":"shop","Description":"The shop.","Tags":{"team":"pay"}}`,
	createSchema("orders", "AVRO", `{"type": "int"}`, `"Compatibility":"BACKWARD_ALL"`, `"Description":"Orders."`, `"Tags":{"pii":"no"}`),
	addVersion("orders", `"long"`), addVersion("orders", `"float"`), addVersion("orders", `"double"`),
	onSchema("DeleteSchemaVersions", "orders", `"Versions":"2"`), onSchema("DeleteSchemaVersions", "orders", `"Versions":"4"`),
	onSchema("UpdateSchema", "orders", numbered(3)),
	onSchema("PutSchemaVersionMetadata", "orders", numbered(3), `"MetadataKeyValue":{"MetadataKey":"k","MetadataValue":"v"}`),
	createSchema("frozen", "AVRO", `"int"`, `"Compatibility":"DISABLED"`),
	createSchema("waiting", "JSON", ""),
	createSchema("prices", "PROTOBUF", `syntax = "proto3"; import "additionalTypes/decimal.proto"; message P { additionalTypes.Decimal d = 1; }`),
}

// agreeInGlue asks both registries through Glue's API, so it shares no code with the migration's comparison.
func agreeInGlue(t *testing.T, a, b *node, more ...string) {
	t.Helper()
	for _, line := range append(more,
		`GetRegistry {"RegistryId":{"RegistryName":"shop"}}`,
		`GetTags {"ResourceArn":"arn:aws:glue:us-east-1:000000000000:registry/shop"}`,
		`GetTags {"ResourceArn":"arn:aws:glue:us-east-1:000000000000:schema/shop/orders"}`,
		onSchema("GetSchema", "orders"), onSchema("GetSchema", "frozen"), onSchema("GetSchema", "waiting"),
		onSchema("GetSchemaVersion", "orders", numbered(1)), onSchema("GetSchemaVersion", "prices", numbered(1)),
		onSchema("QuerySchemaVersionMetadata", "orders", numbered(3)),
	) {
		if want, got := strip(a.glue(line), "UpdatedTime"), strip(b.glue(line), "UpdatedTime"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

// decodeFirst is a request to decode the number 7 with the UUID that version 1 of orders has in a registry.
func decodeFirst(n *node) string {
	id := regexp.MustCompile(`"SchemaVersionId":"(.*?)"`).FindStringSubmatch(n.glue(onSchema("GetSchemaVersion", "orders", numbered(1))))
	return `POST /ext/v1/decode {"message":"0300` + strings.ReplaceAll(id[1], "-", "") + `0e"}`
}

func TestGlueIsCopiedAndCaughtUpWith(t *testing.T) {
	t.Parallel()
	aws := start(t)
	aws.glue(glueData...)
	target := start(t).must(register(":.shop:own", `"int"`), register(":.shop:spent", fixed("Spent"))).must(purge("/subjects/:.shop:spent")...)
	source, into := aws.glueSource(), target.via()
	mentions(t, succeed(t, source, into).Notes, "registry config orders-value --set alias=:.shop:orders")
	listVersions := onSchema("ListSchemaVersions", "orders")
	agreeInGlue(t, aws, target, listVersions)
	target.expect(decodeFirst(aws), `"subject":":.shop:orders","version":1,"schemaType":"AVRO","record":7`)
	target.expect("GET /subjects/:.shop:orders/versions/1", `"id":1,`)
	target.expect("GET /schemas/ids/2?subject=:.shop:", "40403")
	target.expect("GET /subjects/:.shop:prices/versions/1/schema?format=serialized", "Cg")
	mentions(t, succeed(t, source, into).Added, "nothing")

	aws.glue(addVersion("orders", `["float","null"]`), onSchema("UpdateSchema", "orders", `"Compatibility":"BACKWARD"`, `"Description":"New."`))
	mentions(t, succeed(t, source, into).Added, "1 version, 1 Glue definition, 1 UUID")
	agreeInGlue(t, aws, target, listVersions)

	aws.glue(addVersion("orders", `"string"`))
	mentions(t, succeed(t, source, into).Notes, `1 version with the status FAILURE: version 6 of subject ":.shop:orders"`)
	agreeInGlue(t, aws, target)
}

func TestGlueGivesNothingASecondMeaning(t *testing.T) {
	t.Parallel()
	aws, target := start(t), start(t)
	aws.glue(glueData[:2]...)
	source := aws.glueSource()

	// The id that the migration has chosen is handed out and erased before the copy arrives.
	var once sync.Once
	racing := target.via(before(func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/changes") {
			once.Do(func() { target.must(register(":.shop:spent", fixed("Spent"))).must(purge("/subjects/:.shop:spent")...) })
		}
	}))
	_, err := migrate.Run(t.Context(), migrate.Options{Source: source, Target: racing})
	mentions(t, err, "no longer free")
	succeed(t, source, racing)
	target.expect("GET /subjects/:.shop:orders/versions/1", `"id":2,`)

	// The schema is made again, so its first version has another UUID.
	old := decodeFirst(aws)
	for _, text := range []string{`"int"`, `"string"`} {
		aws.must(purge("/subjects/:.shop:orders")...).glue(createSchema("orders", "AVRO", text))
		mentions(t, run(t, source, racing).Clashes, "the Glue definition of version 1")
		target.expect(old, `"record":7`)
	}

	_, err = migrate.Run(t.Context(), migrate.Options{Source: source, Target: start(t).via(confluent)})
	mentions(t, err, "no place for Glue's UUIDs")
	_, err = migrate.Run(t.Context(), migrate.Options{Source: start(t).glueSource(), Target: racing})
	mentions(t, err, "no schema was found")
}

func TestGluesRecordsGoOnToTheNextRegistry(t *testing.T) {
	t.Parallel()
	aws, first, second := start(t), start(t).must(register(":.shop:own", fixed("Own"))), start(t)
	aws.glue(glueData...)
	succeed(t, aws.glueSource(), first.via())
	first.glue(addVersion("orders", `"string"`))
	source, into := first.source(), second.via()
	succeed(t, source, into)
	agreeInGlue(t, first, second, onSchema("ListSchemaVersions", "orders"), onSchema("GetSchemaVersion", "orders", numbered(5)))
	second.expect(decodeFirst(aws), `"record":7`)

	// Neither the first release nor Confluent has a place for them.
	for _, other := range []quirk{answering(http.StatusNotFound, under("/ext/v1/migration/glue")), confluent} {
		mentions(t, run(t, source, start(t).via(other)).Losses, "Records that were written with AWS Glue cannot be read there")
	}

	// A follower erases a schema that was made again, and keeps its UUIDs from meaning the new one.
	second.must(fmt.Sprintf(`PUT /ext/v1/migration/follower {"source":%q,"run":"1"}`, regexp.MustCompile(`from (http[^"]+)`).
		FindStringSubmatch(fmt.Sprint(second.do("GET /ext/v1/changes")))[1]))
	first.must(purge("/subjects/:.shop:orders")...).glue(createSchema("orders", "AVRO", `{"type": "string"}`, `"Description":"Other."`))
	report, err := migrate.CutOver(t.Context(), migrate.Options{Source: source, Target: into})
	if err != nil || !report.OK() {
		t.Fatalf("the cut-over gives %+v, %v", report, err)
	}
	for _, line := range []string{onSchema("GetSchema", "orders"), onSchema("GetSchemaVersion", "orders", numbered(1))} {
		mentions(t, strip(second.glue(line), "UpdatedTime"), strip(first.glue(line), "UpdatedTime"))
	}
	second.expect(decodeFirst(aws), "40403")
}
