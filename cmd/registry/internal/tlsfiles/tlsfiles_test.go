package tlsfiles

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPEMFilesAsWindowsSavesThem(t *testing.T) {
	web := httptest.NewTLSServer(nil)
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	text = strings.ReplaceAll(text, "\n", "\r\n")
	for name, saved := range map[string]string{
		"UTF-8 with a mark": "\uFEFF" + text,
		"UTF-16":            "\xFF\xFE" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
	} {
		path := filepath.Join(t.TempDir(), "client.pem")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if config, err := (Files{CA: path, Cert: path}).Load(); err != nil || len(config.Certificates) != 1 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAKeyAloneIsRefused(t *testing.T) {
	if _, err := (Files{Key: "key.pem"}).Load(); err == nil {
		t.Error("the key was ignored")
	}
}
