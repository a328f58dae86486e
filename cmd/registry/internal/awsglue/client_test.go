package awsglue

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func variables(more map[string]string) func(string) string {
	return func(name string) string {
		if value, ok := more[name]; ok {
			return value
		}
		return map[string]string{"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_DEFAULT_REGION": "eu-west-1"}[name]
	}
}

func TestSettings(t *testing.T) {
	for _, test := range []struct{ endpoint, name, value, want string }{
		{want: "https://glue.eu-west-1.amazonaws.com"},
		{name: "AWS_REGION", value: "CN-north-1\r", want: "https://glue.cn-north-1.amazonaws.com.cn"},
		{name: "AWS_REGION", value: "a.example/b", want: "set AWS_REGION"},
		{name: "AWS_DEFAULT_REGION", want: "set AWS_REGION"},
		{name: "AWS_SECRET_ACCESS_KEY", want: "export-credentials"},
		{endpoint: "glue.example", want: "malformed"},
	} {
		c, err := New(test.endpoint, variables(map[string]string{test.name: test.value})) // It sends nothing.
		if err == nil && c.Endpoint() != test.want || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gives %+v, %v", test, c, err)
		}
	}
}

func TestAnswers(t *testing.T) {
	type answer struct {
		status int
		body   string
	}
	throttled := answer{400, `{"__type":"com.amazon.coral.availability#ThrottlingException","message":"Rate exceeded"}`}
	page := func(name, token string) answer {
		return answer{200, fmt.Sprintf(`{"Registries":[{"RegistryName":%q}],"NextToken":%q}`, name, token)}
	}
	for want, answers := range map[string][]answer{
		"2 registries":             {throttled, {429, ""}, page("a", "1"), {200, `{"NextToken":"2"}`}, {503, ""}, page("b", "")},
		"round in a circle":        {page("a", "1"), page("a", "1")},
		"500 Internal Server":      {{500, ""}, {500, ""}, {500, ""}},
		"(Too old.); export fresh": {{400, `{"__type":"ExpiredTokenException","message":"Too old."}`}},
		"(No.); allow the key":     {{400, `{"__type":"AccessDeniedException","Message":"No."}`}},
		"307 Temporary Redirect":   {{307, ""}},
		"cannot be read":           {{200, "<html>"}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			left := make(chan answer, len(answers))
			for _, a := range answers {
				left <- a
			}
			close(left)
			web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				signature := r.Header.Get("Authorization")
				signsToken := r.Header.Get("X-Amz-Security-Token") == "token" && strings.Contains(signature, "x-amz-security-token")
				a, expected := <-left
				if !expected || !signsToken || !strings.Contains(signature, "/eu-west-1/glue/") {
					t.Errorf("a request is one too many, or has the wrong headers: %v", r.Header)
					return
				}
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(a.status)
				fmt.Fprint(w, a.body)
			}))
			defer web.Close()
			c, err := New(web.URL, variables(map[string]string{"AWS_SESSION_TOKEN": "token"}))
			if err != nil {
				t.Fatal(err)
			}
			registries, err := c.Registries(t.Context())
			if got := fmt.Sprint(len(registries), " registries, ", err); !strings.Contains(got, want) || len(left) > 0 {
				t.Errorf("got %s, with %d answers left", got, len(left))
			}
		})
	}
}
