//go:build glue

package glue

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// endpoint is a registry that serves Glue's API and needs logins.
type endpoint struct {
	// confluent reaches the other API as an administrator.
	confluent harness.Client
	// url is that of Glue's API, and keyID and secret are an administrator's.
	url, keyID, secret string
}

func find(t *testing.T, pattern, text string) []string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%q does not match %s", text, pattern)
	}
	return match[1:]
}

func start(t *testing.T) (*harness.Registry, endpoint) {
	t.Helper()
	awsEntry := harness.Run(t, "credentials", "aws", "--aws").Stdout
	basicEntry, password := harness.Credentials(t, "basic")
	access := "users:\n" + awsEntry + basicEntry + `grants: [{users: [aws, basic], allow: [admin], subjects: [":*:*"]}]`
	r := harness.Start(t, "--glue-listen", "127.0.0.1:0", "--access-file", harness.WriteFile(t, "access.yaml", access))
	r.AwaitLog("serving Glue's API")
	key := find(t, `id: "(\w+)", secret: "(\w+)"`, awsEntry)
	return r, endpoint{
		confluent: harness.Client{URL: strings.Replace(r.URL, "//", "//basic:"+password+"@", 1)},
		url:       find(t, `endpoint=(\S+)`, r.Log())[0],
		keyID:     key[0],
		secret:    key[1],
	}
}

// run runs a client with some input, and returns its output. The client gets none of this
// process's variables, and all that it needs so as to contact nothing but the endpoint.
func (e endpoint) run(t *testing.T, input string, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // It only has to end a hung client.
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = e.variables(t)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s ended with %v after printing:\n%s", args[len(args)-1], err, out)
	}
	return string(out)
}

func (e endpoint) variables(t *testing.T) []string {
	return []string{
		"HOME=" + t.TempDir(),
		"AWS_ENDPOINT_URL=" + e.url,
		"AWS_ACCESS_KEY_ID=" + e.keyID,
		"AWS_SECRET_ACCESS_KEY=" + e.secret,
		"AWS_REGION=us-east-1",
		"AWS_DEFAULT_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}
