package auth

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const signerFile = `users: [{name: ci, awsKeys: [{id: KEY, secret: 0123456789abcdef}]}]`

// botocore made this signature. It covers a header with a run of spaces, and the user agent.
const botocoreAuthorization = "AWS4-HMAC-SHA256 Credential=KEY/20300131/eu-west-1/glue/aws4_request, " +
	"SignedHeaders=host;user-agent;x-amz-date, Signature=0ebfa85fc19ab2f9f2cd2191d6f260b75ee84c2550cd01a3332935e082a3b0ba"

func checkSignature(t testing.TB, authorization string) (user string, err error) {
	loader := NewLoader(slog.New(slog.DiscardHandler))
	loader.now = func() time.Time { return time.Date(2030, 1, 31, 12, 4, 0, 0, time.UTC) }
	access, err := loader.Parse(signerFile)
	if err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequest(http.MethodPost, "http://localhost:8082/", nil)
	request.Header.Set("Authorization", authorization)
	request.Header.Set("X-Amz-Date", "20300131T120000Z")
	request.Header.Set("User-Agent", "a   b")
	signature, err := access.CheckSigned(request, "192.0.2.1", "glue")
	if err != nil {
		return "", err
	}
	caller, err := signature.Verify([]byte("{}"))
	return caller.Name, err
}

func TestASignatureOfAnotherSignerIsAccepted(t *testing.T) {
	if user, err := checkSignature(t, botocoreAuthorization); user != "ci" {
		t.Errorf("got %q and %v, want the user ci", user, err)
	}
}

func FuzzSignature(f *testing.F) {
	f.Add(botocoreAuthorization)
	f.Add("AWS4-HMAC-SHA256 Credential=KEY/1/ ,=/glue/aws4_request,SignedHeaders=host;x-amz-date;;host,Signature=0")
	_, right, _ := strings.Cut(botocoreAuthorization, "Signature=")
	f.Fuzz(func(t *testing.T, authorization string) {
		if _, err := checkSignature(t, authorization); err == nil && !strings.Contains(authorization, right) {
			t.Errorf("%q is accepted", authorization)
		}
	})
}

func TestBadAWSKeysAreRefusedWithoutTheirSecret(t *testing.T) {
	for _, keys := range []string{
		`[{id: KEY, secret: hunter2}]`,
		`[{secret: hunter2hunter2hunter2}]`,
		`[{id: a/b, secret: hunter2hunter2hunter2}]`,
		`[{id: KEY, secret: hunter2hunter2hunter2}, {id: KEY, secret: hunter2hunter2hunter2}]`,
		`[hunter2]`,
	} {
		_, err := NewLoader(slog.New(slog.DiscardHandler)).Parse(`users: [{name: ci, awsKeys: ` + keys + `}]`)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got the error %v", keys, err)
		}
	}
}
