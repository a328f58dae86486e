package server

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
)

// glueAccessFile is [accessFile] in which each user also has an AWS key.
func glueAccessFile(t testing.TB, grants map[string]string) string {
	withKeys := regexp.MustCompile(`name: (\w+),`).ReplaceAllString(accessText(grants), `name: $1, awsKeys: [{id: $1, secret: `+testSecret+`}],`)
	return writeFile(t, "access.yaml", withKeys)
}

func TestGlueNeedsAValidSignature(t *testing.T) {
	file := glueAccessFile(t, map[string]string{"root": `admin ":*:*"`})
	s := start(t, Config{AccessFile: file})
	_, g := bothAPIs(t, s, "root")
	g.must(createAvro("s", `"int"`))
	const body = `{"SchemaId":{"SchemaName":"s"},"SchemaVersionNumber":{"VersionNumber":1}}`
	const line = "GetSchemaVersion " + body
	resign := func(input sigv4.SignRequestInput) func(*http.Request) {
		return func(r *http.Request) { g.sign(r, body, input) }
	}
	signedAs := func(id, secret string) func(*http.Request) {
		return resign(sigv4.SignRequestInput{Credentials: credentials.Credentials{AccessKeyID: id, SecretAccessKey: secret}})
	}
	signedIn := func(d time.Duration) func(*http.Request) {
		return resign(sigv4.SignRequestInput{Time: time.Now().Add(d)})
	}
	for name, c := range map[string]struct {
		change func(*http.Request)
		part   string
	}{
		"a clock that is a little off": {signedIn(-3 * time.Minute), "AVAILABLE"},
		"a header that is not signed":  {func(r *http.Request) { r.Header.Set("X-Forwarded-For", "192.0.2.7") }, "AVAILABLE"},
		"no signature":                 {func(r *http.Request) { r.Header.Del("Authorization") }, "MissingAuthenticationTokenException"},
		"a right password":             {func(r *http.Request) { r.SetBasicAuth("root", testKey) }, "no AWS Signature"},
		"another secret":               {signedAs("root", testSecret+"x"), "does not match"},
		"another service":              {resign(sigv4.SignRequestInput{Service: "s3"}), "Sign it for glue"},
		"an old signature":             {signedIn(-10 * time.Minute), "Check both clocks"},
		"a signature from the future":  {signedIn(10 * time.Minute), "Check both clocks"},
		"another operation":            {func(r *http.Request) { r.Header.Set("X-Amz-Target", "AWSGlue.DeleteSchema") }, "does not match"},
		"another host":                 {func(r *http.Request) { r.Host = "other.invalid" }, "does not match"},
		"another body": {func(r *http.Request) {
			r.Body = io.NopCloser(strings.NewReader(strings.Replace(body, "1", "2", 1)))
		}, "does not match"},
		"an operation that is not signed": {func(r *http.Request) {
			r.Header.Del("X-Amz-Target")
			g.sign(r, body, sigv4.SignRequestInput{})
			r.Header.Set("X-Amz-Target", "AWSGlue.DeleteSchema")
		}, "leaves out the header x-amz-target"},
		"an unknown key, whose body is not read": {func(r *http.Request) {
			signedAs("nobody", testSecret)(r)
			r.Body = io.NopCloser(iotest.ErrReader(io.ErrNoProgress))
		}, "no such access key"},
	} {
		g.must(line) // The cache has the answer.
		request := g.newRequest(line)
		c.change(request)
		if status, answer := g.send(request); !strings.Contains(answer, c.part) || (status == http.StatusOK) != (c.part == "AVAILABLE") {
			t.Errorf("%s: %d %s, want %s", name, status, answer, c.part)
		}
	}

	if err := os.WriteFile(file, []byte(accessText(map[string]string{"root": `admin ":*:*"`})), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Reload()
	g.expect(line, "InvalidSignatureException")
}

func TestNoGlueOperationIsASideDoor(t *testing.T) {
	s := start(t, Config{AccessFile: glueAccessFile(t, map[string]string{"root": `admin ":*:*"`, "outsider": `admin ":.other:*"`})})
	_, root := bothAPIs(t, s, "root")
	_, outsider := bothAPIs(t, s, "outsider")
	_, stranger := bothAPIs(t, s, "")
	const arn = `"ResourceArn":"arn:aws:glue:::schema/default-registry/s"`
	id := root.must(createAvro("s", `"int"`, `"Tags":{"secret":"x"}`, `"Description":"secret"`)).SchemaVersionId
	lines := append([]string{
		"ListRegistries {}", "ListSchemas {}", `GetRegistry {"RegistryId":{"RegistryName":"default-registry"}}`,
		on("GetSchema", "s"), on("ListSchemaVersions", "s"), on("GetSchemaByDefinition", "s", defined(`"int"`)), byUUID(id),
		`QuerySchemaVersionMetadata {"SchemaVersionId":"` + id + `"}`, "GetTags {" + arn + "}", "UntagResource {" + arn + `,"TagsToRemove":["secret"]}`,
	}, glueWrites("s")...)
	tried := map[string]bool{"CheckSchemaVersionValidity": true, "GetSchemaVersionsDiff": true} // They read nothing that is stored.
	for _, line := range lines {
		operation, _, _ := strings.Cut(line, " ")
		tried[operation] = true
		before, _ := s.store.Revision(t.Context())
		stranger.expect(line, "MissingAuthenticationTokenException")
		if operation == "ListRegistries" || operation == "ListSchemas" {
			outsider.expect(line, `":[]}`)
		} else {
			outsider.expect(line, "AccessDeniedException")
		}
		if after, _ := s.store.Revision(t.Context()); after != before {
			t.Errorf("an outsider changed something with %s", line)
		}
		root.must(line)
	}
	for _, route := range s.newGlueSite().Routes {
		if !tried[route.Summary] {
			t.Errorf("%s was not tried", route.Summary)
		}
	}
}

func TestGluePermissions(t *testing.T) {
	s := start(t, Config{AccessFile: glueAccessFile(t, map[string]string{"root": `admin ":*:*"`, "reader": `read "*"`, "writer": `write "*"`})})
	c, root := bothAPIs(t, s, "root")
	_, reader := bothAPIs(t, s, "reader")
	_, writer := bothAPIs(t, s, "writer")

	// A serializer names its default level with every schema.
	writer.must(createAvro("s", `"int"`, `"Compatibility":"BACKWARD"`))
	c.expect("GET /ext/v1/changes/1", 200, `"actor":"writer"`)
	reader.must(addVersion("s", `"int"`))
	reader.expect(addVersion("s", `"string"`), "AccessDeniedException")
	for _, line := range glueWrites("s") {
		reader.expect(line, "AccessDeniedException")
	}
	for _, line := range []string{
		createAvro("t", `"int"`, `"Compatibility":"NONE"`), createAvro("t", `"int"`, `"Compatibility":"DISABLED"`),
		on("UpdateSchema", "s", numberIs(1)), on("DeleteSchema", "s"), `CreateRegistry {"RegistryName":"default-registry"}`,
	} {
		writer.expect(line, "AccessDeniedException")
	}
	root.must(on("UpdateSchema", "s", `"Compatibility":"DISABLED"`))
	writer.expect(on("UpdateSchema", "s", `"Compatibility":"BACKWARD"`), "AccessDeniedException")
	revision, _ := s.store.Revision(t.Context())
	caller{t, s, "writer"}.expect(fmt.Sprintf("POST /ext/v1/changes/%d/undo", revision), http.StatusForbidden, "configure")
}

func TestGluePassesTheSharedSteps(t *testing.T) {
	var log bytes.Buffer
	s := start(t, Config{AccessLog: true, Logger: slog.New(slog.NewTextHandler(&log, nil)), Limits: Limits{RequestBytes: 1000}})
	c, g := bothAPIs(t, s, "")
	id := g.must(createAvro("s", `"int"`)).SchemaVersionId
	g.must(byUUID(id), byUUID(id))
	c.expect("GET /metrics", 200, `route="AWSGlue.GetSchemaVersion"`)
	c.expect("GET /ext/v1/subjects/s/usage", 200, `"producers":1,"consumers":2`)
	if !strings.Contains(log.String(), "path=/AWSGlue.CreateSchema") {
		t.Errorf("the access log lacks the operation:\n%s", &log)
	}
	g.expect(addVersion("s", strings.Repeat(" ", 1000)), "InvalidInputException", "--max-request-bytes")

	fromPage := g.newRequest(on("DeleteSchema", "s"))
	fromPage.Header.Set("Sec-Fetch-Site", "cross-site")
	if _, body := g.send(fromPage); !strings.Contains(body, "AccessDeniedException") {
		t.Errorf("a page of another site gets %s", body)
	}
}

func TestOnlyAVerifiedRequestCountsAgainstItsUsersRate(t *testing.T) {
	s := start(t, Config{AccessFile: glueAccessFile(t, map[string]string{"root": `admin ":*:*"`}), Limits: Limits{Rate: 1}})
	_, g := bothAPIs(t, s, "root")
	for range 20 {
		forged := g.newRequest("ListSchemas {}")
		forged.Host = "other.invalid"
		if _, body := g.send(forged); !strings.Contains(body, "InvalidSignatureException") {
			t.Fatalf("a forged request gets %s", body)
		}
	}
	g.must("ListSchemas {}")
	for range 100 {
		if _, body := g.do("ListSchemas {}"); strings.Contains(body, "ThrottlingException") {
			return
		}
	}
	t.Error("no request was throttled")
}
