package server

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

// testSecret is the secret of every test user's AWS key, whose id is the user's name.
const testSecret = "0123456789abcdef"

// glueCaller sends operations to Glue's API. With a user, it signs them.
type glueCaller struct{ caller }

// bothAPIs gives callers of a server's two APIs.
func bothAPIs(t testing.TB, s *Server, user string) (caller, glueCaller) {
	return caller{t, s, user}, glueCaller{caller{t, s.Glue(), user}}
}

// glueAnswer has the members that the tests look at.
type glueAnswer struct {
	SchemaVersionId, SchemaDefinition, SchemaArn, Status, Compatibility, NextToken string
	VersionNumber, SchemaCheckpoint                                                int32
	Schemas, Registries                                                            []struct {
		SchemaName, RegistryName, Status string
		VersionNumber                    int32
	}
}

// newRequest reads a line such as `GetSchema {"SchemaId":{"SchemaName":"s"}}`.
func (g glueCaller) newRequest(line string) *http.Request {
	operation, body, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
	if g.user != "" {
		g.sign(request, body, sigv4.SignRequestInput{})
	}
	return request
}

// sign fills in what the input leaves out.
func (g glueCaller) sign(request *http.Request, body string, input sigv4.SignRequestInput) {
	hash := sha256.Sum256([]byte(body))
	input.Request = request
	input.PayloadHash = hash[:]
	input.Region = "eu-west-1"
	if input.Service == "" {
		input.Service = "glue"
	}
	if input.Credentials.AccessKeyID == "" {
		input.Credentials = credentials.Credentials{AccessKeyID: g.user, SecretAccessKey: testSecret}
	}
	if err := sigv4.New().SignRequest(&input); err != nil {
		g.t.Fatal(err)
	}
}

func (g glueCaller) do(line string) (status int, body string) { return g.send(g.newRequest(line)) }

// must sends operations that have to succeed, and returns the last answer.
func (g glueCaller) must(lines ...string) (answer glueAnswer) {
	g.t.Helper()
	for _, line := range lines {
		answer = glueAnswer{}
		if status, body := g.do(line); status != http.StatusOK || api.Unmarshal([]byte(body), &answer) != nil {
			g.t.Fatalf("%s: %d %s", line, status, body)
		}
	}
	return answer
}

// expect checks that an answer has some parts. It must be an error exactly if the first is an exception.
func (g glueCaller) expect(line string, parts ...string) {
	g.t.Helper()
	want := http.StatusOK
	if strings.HasSuffix(parts[0], "Exception") {
		want = http.StatusBadRequest
	}
	status, body := g.do(line)
	if status != want || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(body, part) }) {
		g.t.Errorf("%s %s: %d %s, want %d with %q", g.user, line, status, body, want, parts)
	}
}

// on is an operation on a schema, which is written "name" or "registry/name".
func on(operation, schema string, members ...string) string {
	id := fmt.Sprintf(`"SchemaName":%q`, schema)
	if registry, name, ok := strings.Cut(schema, "/"); ok {
		id = fmt.Sprintf(`"RegistryName":%q,"SchemaName":%q`, registry, name)
	}
	return operation + " {" + strings.Join(append(members, `"SchemaId":{`+id+"}"), ",") + "}"
}

func defined(text string) string {
	quoted, _ := api.Marshal(text)
	return `"SchemaDefinition":` + string(quoted)
}

func createAvro(name, text string, members ...string) string {
	return "CreateSchema {" + strings.Join(append(members, `"SchemaName":"`+name+`"`, `"DataFormat":"AVRO"`, defined(text)), ",") + "}"
}

func addVersion(schema, text string) string {
	return on("RegisterSchemaVersion", schema, defined(text))
}

func byUUID(id string) string { return `GetSchemaVersion {"SchemaVersionId":"` + id + `"}` }

func numberIs(n int) string { return fmt.Sprintf(`"SchemaVersionNumber":{"VersionNumber":%d}`, n) }

func undoLast(c caller, s *Server) {
	c.t.Helper()
	revision, _ := s.store.Revision(c.t.Context())
	c.must(fmt.Sprintf("POST /ext/v1/changes/%d/undo", revision))
}

// Each of these records can read the one before, but the third cannot read the first.
var (
	intRecord    = registrytest.Record("R", "a int")
	emptyRecord  = registrytest.Record("R")
	stringRecord = registrytest.Record("R", `a string ""`)
)

func TestGlueSharesTheStore(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	const sent = "{ \"type\":\n\t\"int\" }"
	first := g.must(`CreateRegistry {"RegistryName":"eu"}`, createAvro("s", sent, `"RegistryId":{"RegistryName":"eu"}`, `"Compatibility":"BACKWARD_ALL"`))
	c.expect("GET /subjects/:.eu:s/versions/1", 200, `"schema":"\"int\""`)
	c.expect("GET /config/:.eu:s", 200, "BACKWARD_TRANSITIVE")
	if got := g.must(byUUID(first.SchemaVersionId)).SchemaDefinition; got != sent {
		t.Errorf("the definition is %q, want it as it was sent", got)
	}
	g.expect(on("GetSchemaByDefinition", "eu/s", defined(`"int"`)), first.SchemaVersionId)

	c.must("POST /subjects/:.eu:s/versions "+schemaBody(`"long"`), `PUT /config/:.eu:s {"compatibility":"FULL_TRANSITIVE"}`)
	g.expect(on("GetSchema", "eu/s"), `"LatestSchemaVersion":2`, `"Compatibility":"FULL_ALL"`)
	second := g.must(on("GetSchemaByDefinition", "eu/s", defined(`"long"`)))
	g.expect(byUUID(second.SchemaVersionId), `"VersionNumber":2`, "schema/eu/s")

	// Confluent's reads fall through to other contexts, and Glue's must not.
	g.must(createAvro("s", `"string"`))
	g.expect(on("GetSchemaByDefinition", "s", defined(`"long"`)), "EntityNotFoundException", "Schema version is not found.")
	g.expect(on("GetSchemaByDefinition", "t", defined(`"long"`)), "EntityNotFoundException", "Schema is not found.")

	c.must(`PUT /config/other {"alias":":.eu:s"}`)
	g.expect(on("GetSchemaByDefinition", "other", defined(`"long"`)), second.SchemaVersionId)

	c.must("POST /subjects/f/versions "+schemaBody(numbered(4)), "POST /subjects/r/versions "+
		schemaBody(registrytest.Record("R", "f F"), `"references":[{"name":"F","subject":"f","version":1}]`))
	whole := g.must(on("GetSchemaVersion", "r", numberIs(1)))
	g.expect(`CheckSchemaVersionValidity {"DataFormat":"AVRO",`+defined(whole.SchemaDefinition)+"}", `"Valid":true`)
	g.expect(on("GetSchemaByDefinition", "r", defined(whole.SchemaDefinition)), whole.SchemaVersionId)

	g.must(`DeleteRegistry {"RegistryId":{"RegistryName":"default-registry"}}`)
	c.expect("GET /subjects", 200, `[":.eu:s"]`)
}

func TestAGlueUUIDKeepsItsMeaning(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	c.must("POST /subjects/twin/versions " + schemaBody(numbered(1)))
	twin := g.must(on("GetSchemaVersion", "twin", numberIs(1))).SchemaVersionId
	// Records hold this UUID, so the way in which it is computed must never change.
	if want := "00000001-0001-8989-94c3-dd57fe3842f5"; twin != want {
		t.Errorf("the UUID is %s, want %s", twin, want)
	}
	target, targetGlue := bothAPIs(t, start(t, Config{}), "")
	copied := c.must("GET /subjects/twin/versions/1")
	target.must(`POST /ext/v1/migration/changes {"source":"old","changes":[{"after":{"version":` + copied + `}}]}`)
	targetGlue.expect(byUUID(twin), "default-registry/twin")

	old := g.must(createAvro("s", numbered(1))).SchemaVersionId
	g.expect(byUUID(twin), "default-registry/twin")
	g.expect(byUUID(old), `default-registry/s"`)

	g.must(on("DeleteSchema", "s"))
	g.expect(on("GetSchema", "s"), "EntityNotFoundException")
	g.expect(byUUID(old), `"Status":"DELETING"`, `\"size\":1`)

	// The same schema replaces its soft-deleted version.
	if again := g.must(createAvro("s", numbered(1))).SchemaVersionId; again == old {
		t.Error("two versions have one UUID")
	}
	g.expect(byUUID(old), old, `"VersionNumber":2`, `\"size\":1`)

	// After a purge, an import gives other content the same id and number.
	c.must("DELETE /subjects/s", "DELETE /subjects/s?permanent=true", "DELETE /subjects/twin", "DELETE /subjects/twin?permanent=true",
		`PUT /mode/s {"mode":"IMPORT"}`, "POST /subjects/s/versions "+schemaBody(numbered(2), `"id":1,"version":1`))
	g.expect(byUUID(old), "EntityNotFoundException")
	imported := g.must(on("GetSchemaVersion", "s", numberIs(1))).SchemaVersionId

	// A restore that skips no ids hands out those of the lost versions again.
	backup := c.backUp(t.TempDir())
	lost := g.must(createAvro("later", numbered(3))).SchemaVersionId
	_, g = bothAPIs(t, restored(t, backup, storage.RestoreOptions{SkipIDs: new(int32)}).server.(*Server), "")
	if reused := g.must(createAvro("later", numbered(4))).SchemaVersionId; reused[:13] != lost[:13] {
		t.Fatalf("%s and %s differ in their id or number, which proves nothing", reused, lost)
	}
	g.expect(byUUID(lost), "EntityNotFoundException")
	g.expect(byUUID(imported), `\"size\":2`)
}

func TestAGlueFailure(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	failed := g.must(createAvro("s", intRecord), addVersion("s", stringRecord))
	if failed.Status != "FAILURE" || failed.VersionNumber != 2 {
		t.Fatalf("got %+v, want version 2 to fail", failed)
	}
	for range 2 { // The second answer is from the cache.
		g.expect(addVersion("s", stringRecord), failed.SchemaVersionId, "FAILURE")
	}
	g.expect(on("GetSchemaByDefinition", "s", defined(stringRecord)), failed.SchemaVersionId, "FAILURE")
	g.expect(on("GetSchemaVersion", "s", `"SchemaVersionNumber":{"LatestVersion":true}`), `"VersionNumber":1`)
	answer := httptest.NewRecorder()
	g.server.ServeHTTP(answer, g.newRequest(byUUID(failed.SchemaVersionId)))
	if reason := answer.Header().Get(api.WarningHeader); !strings.Contains(reason, "TYPE_MISMATCH") || !strings.Contains(answer.Body.String(), "FAILURE") {
		t.Errorf("got %s with the reason %q", answer.Body, reason)
	}
	c.expect("GET /subjects/s/versions", 200, "[1]")
	c.expect("GET /ext/v1/subjects/s/refusals", 200, `"count":3`)
	c.expect("GET /ext/v1/changes/2", 200, "TYPE_MISMATCH")

	// The failure's number stays used through both APIs, also once it is deleted.
	c.expect("POST /subjects/s/versions "+schemaBody(registrytest.Record("R", "a long")), 200, `"version":3`)
	g.expect(addVersion("s", `"int"`), `"VersionNumber":4`, "FAILURE")
	g.expect(on("DeleteSchemaVersions", "s", `"Versions":"4-5"`), `"SchemaVersionErrors":[{"VersionNumber":5,`)
	g.expect(on("GetSchemaVersion", "s", numberIs(4)), "EntityNotFoundException")

	g.must(on("UpdateSchema", "s", `"Compatibility":"NONE"`))
	g.expect(on("GetSchemaByDefinition", "s", defined(stringRecord)), "EntityNotFoundException", "Schema version is not found.")
	g.expect(addVersion("s", stringRecord), `"VersionNumber":5`, "AVAILABLE")
	g.expect(byUUID(failed.SchemaVersionId), "FAILURE")
	if got := fmt.Sprint(g.must(on("ListSchemaVersions", "s")).Schemas); got != "[{  AVAILABLE 5} {  AVAILABLE 3} {  FAILURE 2} {  AVAILABLE 1}]" {
		t.Errorf("the versions are %s", got)
	}

	c.must("DELETE /subjects/s", "DELETE /subjects/s?permanent=true")
	c.expect("GET /ext/v1/changes/2", 200, `"erased":true`)
	g.expect(createAvro("s", intRecord), `"LatestSchemaVersion":1`)
	g.expect(addVersion("s", `"long"`), `"VersionNumber":2`, "FAILURE")
	g.expect(byUUID(failed.SchemaVersionId), "EntityNotFoundException")
}

func TestDisabledHoldsThroughBothAPIs(t *testing.T) {
	s := start(t, Config{})
	c, g := bothAPIs(t, s, "")
	first := g.must(createAvro("s", `"int"`), on("GetSchemaVersion", "s", numberIs(1)))
	g.must(on("UpdateSchema", "s", `"Compatibility":"DISABLED"`))
	g.expect(addVersion("s", `"int"`), first.SchemaVersionId)
	g.expect(addVersion("s", `"long"`), "InvalidInputException", "DISABLED")
	c.expect("POST /subjects/s/versions "+schemaBody(`"int"`), 200, `"id":1`)
	c.expect("POST /subjects/s/versions "+schemaBody(`"long"`), 409, "DISABLED")
	c.expect("POST /subjects/s/versions?force=true "+schemaBody(`"long"`), 409, "DISABLED")
	c.expect("POST /compatibility/subjects/s/versions "+schemaBody(`"long"`), 200, `"is_compatible":false`)
	undoLast(c, s)
	g.expect(addVersion("s", `"long"`), `"VersionNumber":2`, "AVAILABLE")

	g.expect(`CreateSchema {"SchemaName":"empty","DataFormat":"JSON","Compatibility":"DISABLED"}`, `"NextSchemaVersion":1`)
	g.expect(addVersion("empty", `{"type":"string"}`), "AVAILABLE")
	g.expect(addVersion("empty", `{"type":["string","null"]}`), "InvalidInputException", "DISABLED")
	c.must("DELETE /subjects/empty")
	g.expect(on("GetSchema", "empty"), "EntityNotFoundException")
}

func TestAGlueCheckpointEndsALevelButNoFloor(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	g.must(createAvro("s", intRecord, `"Compatibility":"BACKWARD_ALL"`), addVersion("s", emptyRecord))
	g.expect(addVersion("s", stringRecord), "FAILURE")
	g.expect(on("UpdateSchema", "s", numberIs(3)), "InvalidInputException", "has failed")
	g.must(on("UpdateSchema", "s", numberIs(2)))
	g.expect(on("GetSchema", "s"), `"SchemaCheckpoint":2`)
	g.expect(on("DeleteSchemaVersions", "s", `"Versions":"2"`), "InvalidInputException", "checkpoint")
	g.expect(on("DeleteSchemaVersions", "s", `"Versions":"1"`), "InvalidInputException", "first version")
	c.expect("POST /ext/v1/subjects/s/check "+schemaBody(stringRecord), 200, "Version 2 is the subject's checkpoint")

	c.must(`PUT /ext/v1/policies/* {"floor":{"level":"BACKWARD_TRANSITIVE"}}`)
	g.must(on("UpdateSchema", "s", `"Compatibility":"NONE"`))
	g.expect(addVersion("s", stringRecord), "FAILURE")
	g.must(on("UpdateSchema", "s", `"Compatibility":"BACKWARD_ALL"`))
	g.expect(addVersion("s", stringRecord), "FAILURE")
	c.must("DELETE /ext/v1/policies/*")
	g.expect(addVersion("s", stringRecord), `"VersionNumber":4`, "AVAILABLE")

	c.must("DELETE /subjects/s/versions/2", "DELETE /subjects/s/versions/2?permanent=true")
	g.expect(on("GetSchema", "s"), `"SchemaCheckpoint":1`)
}

func TestGlueSuppliesTheFilesThatConfluentLacks(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	const imports = `syntax = "proto3"; import "additionalTypes/decimal.proto"; `
	const price = imports + "message M { additionalTypes.Decimal price = 1; }"
	g.expect(`CheckSchemaVersionValidity {"DataFormat":"PROTOBUF",`+defined(price)+"}", `"Valid":true`)
	g.expect(`CheckSchemaVersionValidity {"DataFormat":"PROTOBUF",`+defined(imports+"message M { additionalTypes.Other o = 1; }")+"}", `"Valid":false`)
	g.must(`CreateRegistry {"RegistryName":"eu"}`, `CreateSchema {"RegistryId":{"RegistryName":"eu"},"SchemaName":"s","DataFormat":"PROTOBUF"}`)
	g.expect(on("GetSchemaByDefinition", "eu/s", defined(price)), "EntityNotFoundException", "Schema version is not found.")
	id := g.must(addVersion("eu/s", price)).SchemaVersionId
	g.expect(on("GetSchemaByDefinition", "eu/s", defined(price+"\n")), id)
	c.expect("GET /subjects/:.eu:additionalTypes%2Fdecimal.proto/versions/1/referencedby", 200, "[2]")

	const broken = imports + "message M { int32 price = 1; }"
	g.expect(addVersion("eu/s", broken), "FAILURE")
	g.expect(on("GetSchemaByDefinition", "eu/s", defined(broken)), "FAILURE")
}

func TestGlueObeysTheSettingsOfAContext(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	c.must(`PUT /config {"compatibility":"FORWARD","normalize":true}`)
	g.must(createAvro("same", `"int"`, `"Compatibility":"FORWARD"`), createAvro("own", `"int"`, `"Compatibility":"FULL"`))
	c.expect("GET /config/same", 404, "40408")
	c.expect("GET /config/own", 200, `"normalize":true`)
	c.must(`PUT /mode {"mode":"READONLY"}`)
	for _, line := range glueWrites("own") {
		g.expect(line, "InvalidInputException", "READONLY")
	}
}

// glueWrites lists operations that each succeed, in this order, on a schema whose one version is "int".
func glueWrites(schema string) []string {
	const pair = `"MetadataKeyValue":{"MetadataKey":"k","MetadataValue":"v"}`
	arn := `"ResourceArn":"arn:aws-cn:glue:cn-north-1:1:schema/default-registry/` + schema + `"`
	return []string{
		createAvro(schema+"-new", `"int"`),
		addVersion(schema, `"long"`),
		on("UpdateSchema", schema, `"Description":"Why."`),
		on("UpdateSchema", schema, `"Compatibility":"NONE"`),
		on("PutSchemaVersionMetadata", schema, numberIs(1), pair),
		on("RemoveSchemaVersionMetadata", schema, numberIs(1), pair),
		"TagResource {" + arn + `,"TagsToAdd":{"k":"v"}}`,
		on("DeleteSchemaVersions", schema, `"Versions":"2"`),
		on("DeleteSchema", schema),
		`CreateRegistry {"RegistryName":"default-registry"}`,
		`UpdateRegistry {"RegistryId":{"RegistryName":"default-registry"},"Description":"Why."}`,
		`DeleteRegistry {"RegistryId":{"RegistryName":"default-registry"}}`,
	}
}

func TestEveryGlueWriteCanBeUndone(t *testing.T) {
	s := start(t, Config{})
	c, g := bothAPIs(t, s, "")
	g.must(createAvro("s", `"int"`))
	state := func() (all string) {
		for _, line := range []string{
			"ListSchemas {}", "ListRegistries {}", on("ListSchemaVersions", "s"), on("QuerySchemaVersionMetadata", "s", numberIs(1)),
			`GetTags {"ResourceArn":"arn:aws:glue:::schema/default-registry/s"}`,
		} {
			_, body := g.do(line)
			all += body
		}
		_, level := c.do("GET /config/s")
		return all + level
	}
	for _, line := range glueWrites("s") {
		before := state()
		g.must(line)
		after := state()
		undoLast(c, s)
		if undone := state(); undone != before || after == before {
			t.Errorf("%s\nbefore: %s\n after: %s\nundone: %s", line, before, after, undone)
		}
		undoLast(c, s)
		if redone := state(); redone != after {
			t.Errorf("%s\n after: %s\nredone: %s", line, after, redone)
		}
	}
}

func TestGlueGivesDeserializersNoByteOrderMark(t *testing.T) {
	_, g := bothAPIs(t, start(t, Config{}), "")
	for format, clean := range map[string]string{"AVRO": "\"int\"\r\n", "JSON": `{"type":"integer"}`, "PROTOBUF": "message A {\n}\n"} {
		id := g.must(fmt.Sprintf(`CreateSchema {"SchemaName":%q,"DataFormat":%q,%s}`, format, format, defined("\ufeff"+clean))).SchemaVersionId
		if got := g.must(byUUID(id)).SchemaDefinition; got != clean {
			t.Errorf("the definition is %q, want %q", got, clean)
		}
		g.expect(on("GetSchemaByDefinition", format, defined(clean)), id)
	}
}

func TestGlueLeavesThriftAlone(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{EnableThrift: true}), "")
	for _, subject := range []string{"a", ":.rpc:a"} {
		c.must("POST /subjects/" + subject + "/versions " + schemaBody("struct A { 1: i32 a }", `"schemaType":"THRIFT"`))
	}
	g.must(createAvro("b", `"int"`))
	if page := g.must(`ListSchemas {"MaxResults":1}`); len(page.Schemas) != 1 || page.Schemas[0].SchemaName != "b" || page.NextToken != "" {
		t.Errorf("got %+v, want only b", page)
	}
	if got := g.must("ListRegistries {}").Registries; len(got) != 1 {
		t.Errorf("got %+v, want only the default registry", got)
	}
	for _, line := range []string{
		on("GetSchema", "a"), on("GetSchemaVersion", "a", numberIs(1)), on("GetSchemaByDefinition", "a", defined(`"int"`)),
		addVersion("a", "struct A { 1: i32 a; 2: i32 b }"), on("DeleteSchema", "a"),
	} {
		g.expect(line, "InvalidInputException", "THRIFT, which Glue lacks")
	}
	g.expect(createAvro("a", `"int"`), "AlreadyExistsException")
	g.must(`DeleteRegistry {"RegistryId":{"RegistryName":"default-registry"}}`)
	c.expect("GET /subjects", 200, `[":.rpc:a","a"]`)
}

func TestGluePages(t *testing.T) {
	c, g := bothAPIs(t, start(t, Config{}), "")
	for _, subject := range []string{"b", "d", "no%20glue", ":.eu:a", ":.eu:c", ":.default-registry:x", ":.gone:x"} {
		c.must("POST /subjects/" + subject + "/versions " + schemaBody(`"int"`))
	}
	c.must("DELETE /subjects/:.gone:x")
	g.must(createAvro("a", `"int"`), `CreateSchema {"SchemaName":"c","DataFormat":"AVRO"}`, `CreateRegistry {"RegistryName":"empty"}`,
		addVersion("a", `"string"`), addVersion("a", `"long"`))
	for line, want := range map[string]string{
		`ListSchemas {`: "eu/a/0 eu/c/0 default-registry/a/0 default-registry/b/0 default-registry/c/0 default-registry/d/0",
		`ListSchemas {"RegistryId":{"RegistryName":"eu"},`:               "eu/a/0 eu/c/0",
		`ListSchemas {"RegistryId":{"RegistryName":"default-registry"},`: "default-registry/a/0 default-registry/b/0 default-registry/c/0 default-registry/d/0",
		`ListRegistries {`: "default-registry//0 empty//0 eu//0",
		`ListSchemaVersions {"SchemaId":{"SchemaName":"a"},`: "//3 //2 //1",
	} {
		for _, size := range []int{1, 2, 100} {
			var got []string
			for token, more := "", true; more; more = token != "" {
				page := g.must(fmt.Sprintf(`%s"MaxResults":%d,"NextToken":%q}`, line, size, token))
				items := slices.Concat(page.Schemas, page.Registries)
				for _, item := range items {
					got = append(got, fmt.Sprintf("%s/%s/%d", item.RegistryName, item.SchemaName, item.VersionNumber))
				}
				if len(items) == 0 || len(items) > size {
					t.Fatalf("%s gives a page of %d for a size of %d", line, len(items), size)
				}
				token = page.NextToken
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s in pages of %d gives %q, want %s", line, size, got, want)
			}
		}
	}
}

func TestGlueRefusesBadInput(t *testing.T) {
	_, g := bothAPIs(t, start(t, Config{}), "")
	id := g.must(createAvro("s", `"int"`)).SchemaVersionId
	for line, part := range map[string]string{
		`GetSchema {`:              "malformed",
		`GetSchema `:               "no body",
		`GetSchema {"SchemaId":7}`: "/SchemaId",
		`GetSchema {}`:             "needs either",
		`DeleteRegistry {}`:        "names no registry",
		on("GetSchema", "a:b"):     "cannot name a schema",
		`GetSchema {"SchemaId":{"SchemaArn":"arn:aws:glue:::registry/r"}}`: "ARN of a schema",
		`GetTags {"ResourceArn":"arn:aws:glue:::job/j"}`:                   "not the ARN",
		`CreateRegistry {"RegistryName":"__GLOBAL"}`:                       "reserved",
		`CreateSchema {"SchemaName":"t","DataFormat":"avro"}`:              "not a DataFormat",
		createAvro("t", "{"): "",
		createAvro("t", " "): "blank",
		createAvro("t", `"int"`, `"Compatibility":"FULL_TRANSITIVE"`):             "not a Compatibility",
		createAvro("t", `"int"`, `"Tags":{"":"v"}`):                               "needs a key",
		createAvro("t", `"int"`, `"Description":"`+strings.Repeat("é", 2049)+`"`): "2048",
		addVersion("s", ""):                                                "blank",
		byUUID(strings.ReplaceAll(id, "-", "")):                            "with its dashes",
		on("GetSchemaVersion", "s"):                                        "LatestVersion",
		on("GetSchemaVersion", "s", numberIs(-1)):                          "from 1 up",
		on("GetSchemaVersion", "s", `"SchemaVersionId":"`+id+`"`):          "by itself",
		on("DeleteSchemaVersions", "s", `"Versions":"3-2"`):                "no range",
		on("DeleteSchemaVersions", "s", `"Versions":"2-2147483647"`):       "no range",
		on("DeleteSchemaVersions", "s", `"Versions":"2,3"`):                "such as 5-8",
		on("ListSchemaVersions", "s", `"NextToken":"YQ"`):                  "NextToken",
		`ListSchemas {"MaxResults":0}`:                                     "1 to 100",
		on("UpdateSchema", "s"):                                            "changes nothing",
		on("PutSchemaVersionMetadata", "s", numberIs(1)):                   "needs a key",
		on("GetSchemaVersionsDiff", "s", `"SchemaDiffType":"SYNTAX_DIFF"`): "registry diff",
	} {
		g.expect(line, "InvalidInputException", part)
	}
	g.expect("GetTables {}", "UnknownOperationException", "GetTables")
	g.expect("ListSchemas {}", `"Schemas":[{"SchemaArn":"arn:aws:glue:us-east-1:000000000000:schema/default-registry/s","SchemaName":"s"`)
}

func FuzzGlue(f *testing.F) {
	s := start(f, Config{})
	routes := s.newGlueSite().Routes
	for i := range routes {
		for _, line := range glueWrites("s")[:2] {
			f.Add(uint8(i), line[strings.Index(line, " "):])
		}
	}
	handler := s.Glue()
	f.Fuzz(func(t *testing.T, operation uint8, body string) {
		line := routes[int(operation)%len(routes)].Summary + " " + body
		if status, answer := (glueCaller{caller{t, handler, ""}}).do(line); status != http.StatusOK && status != http.StatusBadRequest {
			t.Errorf("%s: %d %s", line, status, answer)
		}
	})
}
