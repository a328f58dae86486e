package confluentenv

import (
	"fmt"
	"strings"
	"testing"
)

// describe reads variables that are given without their prefix, one to a line.
func describe(lines string) string {
	environ := []string{"PATH=/bin", "KAFKA_SSL_KEYSTORE_LOCATION=/k.jks"}
	for line := range strings.SplitSeq(lines, "\n") {
		environ = append(environ, prefix+line)
	}
	environment := Read(environ)
	var parts []string
	for _, setting := range environment.Settings {
		if setting.Err != nil {
			parts = append(parts, "bad "+setting.Flag)
		} else {
			parts = append(parts, setting.Flag+"="+strings.Join(setting.Values, "|"))
		}
	}
	for _, demand := range environment.Demands {
		parts = append(parts, "needs "+string(demand.Protection))
	}
	if len(environment.KafkaStore) > 0 {
		parts = append(parts, fmt.Sprint(len(environment.KafkaStore), " of Kafka"))
	}
	for _, name := range environment.Ignored {
		parts = append(parts, "ignores "+strings.TrimPrefix(name, prefix))
	}
	return strings.Join(parts, "; ")
}

var examples = []struct{ variables, want string }{
	{"LISTENERS=http://0.0.0.0:8081/, http://[::1]:8082", "listen=0.0.0.0:8081,[::1]:8082"},
	{"LISTENERS=http://:8081,HTTPS://:8082", "listen=:8081,:8082; needs TLS"},
	{"LISTENERS=in://:1\nLISTENER_PROTOCOL_MAP=IN:http", "listen=:1"},
	{"LISTENERS=out://:1\nLISTENER_PROTOCOL_MAP=in:http,out:https", "listen=:1; needs TLS"},
	{"LISTENERS=0.0.0.0:8081", "bad listen"},
	{"LISTENERS=http://registry", "bad listen"},
	{"LISTENERS=,", "bad listen"},
	{"AVRO_COMPATIBILITY_LEVEL=none", "default-level=none"},
	{"AVRO_COMPATIBILITY_LEVEL=none\nSCHEMA_COMPATIBILITY_LEVEL=full", "default-level=full; ignores AVRO_COMPATIBILITY_LEVEL"},
	{"MODE_MUTABILITY=False\nSCHEMA_REJECT_EMPTY_SUBJECT=true", "immutable-modes=true; reject-empty-subjects=true"},
	{"MODE_MUTABILITY=maybe", "bad immutable-modes"},
	{"ACCESS_CONTROL_ALLOW_ORIGIN='*'\nACCESS_CONTROL_ALLOW_METHODS=GET, PUT", "cors-origins=*; cors-methods=GET|PUT"},
	{`RESPONSE_HTTP_HEADERS_CONFIG=add A: 1, "add B: x, y", add A: 2, C:3`, "response-header=A: 1|B: x, y|A: 2|C: 3"},
	{"RESPONSE_HTTP_HEADERS_CONFIG=add A: 1, set a: 2", "response-header=a: 2"},
	{"RESPONSE_HTTP_HEADERS_CONFIG=add A: x, y", "bad response-header"},
	{"RESPONSE_HTTP_HEADERS_CONFIG=setDate Expires: 1000", "bad response-header"},

	{"AUTHENTICATION_METHOD=BASIC", "needs logins"},
	{"AUTHENTICATION_METHOD=none\nSSL_CLIENT_AUTH=false\nINTER_INSTANCE_PROTOCOL=http\nSSL_KEYSTORE_LOCATION= ", ""},
	{"OAUTHBEARER_JWKS_ENDPOINT_URL=https://login.example.com", "needs logins"},
	{"SSL_KEYSTORE_LOCATION=/k.jks\nLISTENER_NAME_OUT_SSL_KEY_PASSWORD=x", "needs TLS"},
	{"SSL_CLIENT_AUTHENTICATION=REQUIRED", "needs client certificates"},
	{"CONFLUENT_SCHEMA_REGISTRY_AUTHORIZER_CLASS=a.B", "needs access control"},
	{"SCHEMA_REGISTRY_RESOURCE_EXTENSION_CLASS=a.DekRegistryResourceExtension,com.example.Guard", "needs access control"},
	{"RESOURCE_EXTENSION_CLASS=a.DekRegistryResourceExtension", ""},

	{"HOST_NAME=a\nKAFKASTORE_SSL_KEYSTORE_LOCATION=/k.jks\nKAFKASTORE_SASL_JAAS_CONFIG=x\nLEADER_ELIGIBILITY=true", "4 of Kafka"},
	{"PORT=tcp://192.0.2.1:8081\nPORT_8081_TCP_ADDR=192.0.2.1\nSERVICE_HOST=192.0.2.1\nSERVICE_PORT_HTTP=8081", ""},
	{"ACL_PORT=tcp://192.0.2.1:80\nACL_SERVICE_PORT=80\nUI_PORT_80_TCP=tcp://192.0.2.1:80", ""},
	{"DEBUG=true\nPORT=8085\nURL=http://a", "ignores DEBUG; ignores PORT; ignores URL"},
}

func TestRead(t *testing.T) {
	for _, example := range examples {
		if got := describe(example.variables); got != example.want {
			t.Errorf("%q is read as %q, want %q", example.variables, got, example.want)
		}
	}
}

// FuzzRead holds that no other variable can hide a demand for logins.
func FuzzRead(f *testing.F) {
	for _, example := range examples {
		f.Add(example.variables)
	}
	f.Fuzz(func(t *testing.T, variables string) {
		if got := describe(variables + "\nAUTHENTICATION_METHOD=BASIC"); !strings.Contains(got, "needs logins") {
			t.Errorf("read as %q", got)
		}
	})
}
