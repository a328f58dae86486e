package conformance_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// The folder glue has the tests with AWS's clients.

func TestGlueListensWithTheSameTLS(t *testing.T) {
	t.Parallel()
	certificate := selfSigned(t, "registry")
	file := harness.WriteFile(t, "file.pem", certificate)
	registry := harness.Start(t, "--glue-listen", "127.0.0.1:0", "--tls-cert", file, "--tls-key", file)
	registry.AwaitLog("serving Glue's API")
	endpoint := regexp.MustCompile(`endpoint=https://(\S+)`).FindStringSubmatch(registry.Log())
	if endpoint == nil {
		t.Fatal("the log names no endpoint with TLS")
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(certificate))
	glue := harness.Client{
		URL:    "https://" + endpoint[1],
		Header: http.Header{"X-Amz-Target": {"AWSGlue.ListRegistries"}, "Content-Type": {"application/x-amz-json-1.1"}},
		HTTP:   &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
	}
	answer, err := glue.Send(http.MethodPost, "/", struct{}{})
	if !strings.Contains(string(answer.Body), "default-registry") || answer.Header.Get("X-Amzn-Requestid") == "" {
		t.Errorf("got %v with the headers %v, and %v", answer, answer.Header, err)
	}

	taken := harness.Run(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--glue-listen", endpoint[1])
	if taken.Code == 0 || !strings.Contains(taken.Stderr, "--glue-listen HOST:PORT") {
		t.Errorf("with the address taken, serve gives %+v", taken)
	}
	registry.Stop()
}
