package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Variables looks up an environment variable, as os.Getenv does.
type Variables func(name string) string

func (v Variables) get(name string) string { return strings.TrimSpace(v(name)) }

// exporter reads a setting of the exporter. The variable for traces wins over that for all signals.
func (v Variables) exporter(setting string) string {
	return cmp.Or(v.get("OTEL_EXPORTER_OTLP_TRACES_"+setting), v.get("OTEL_EXPORTER_OTLP_"+setting))
}

// NewClient returns the client that the variables describe, or nil if they ask for no traces.
func NewClient(v Variables) (*Client, error) {
	if wanted, err := v.wantTraces(); !wanted {
		return nil, err
	}
	endpoint, endpointErr := v.endpoint()
	header, headerErr := parseHeaders(v.exporter("HEADERS"))
	compress, compressionErr := v.wantGzip()
	timeout, timeoutErr := v.timeout()
	tlsConfig, tlsErr := v.tlsConfig()
	if err := cmp.Or(endpointErr, headerErr, compressionErr, timeoutErr, tlsErr); err != nil {
		return nil, err
	}
	web := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig, IdleConnTimeout: time.Minute},
		// A redirect would take the headers, which may hold a key, to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Client{url: endpoint, header: header, gzip: compress, timeout: timeout, web: web}, nil
}

func (v Variables) wantTraces() (bool, error) {
	exporter := strings.ToLower(v.get("OTEL_TRACES_EXPORTER"))
	protocol := strings.ToLower(v.exporter("PROTOCOL"))
	disabled := strings.EqualFold(v.get("OTEL_SDK_DISABLED"), "true") || exporter == "none"
	unset := exporter == "" && v.exporter("ENDPOINT") == ""
	switch {
	case disabled || unset:
		return false, nil
	case exporter != "" && exporter != "otlp":
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %.40q; set it to otlp or none", exporter)
	case protocol != "" && protocol != "http/protobuf":
		return false, fmt.Errorf("the OTLP protocol %.40q is not supported; "+
			"set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf, and use the receiver's HTTP port, usually 4318", protocol)
	}
	return true, nil
}

func (v Variables) endpoint() (string, error) {
	endpoint, err := url.Parse(cmp.Or(v.exporter("ENDPOINT"), "http://localhost:4318"))
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") {
		return "", errors.New("the OTLP endpoint is no URL; set OTEL_EXPORTER_OTLP_ENDPOINT to one such as http://collector:4318")
	}
	if v.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" {
		endpoint = endpoint.JoinPath("v1", "traces")
	}
	return endpoint.String(), nil
}

// parseHeaders reads "name=value,name=value" with percent-encoded values. Its error quotes none, since they may be keys.
func parseHeaders(text string) (http.Header, error) {
	header := http.Header{}
	for i, pair := range strings.Split(text, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, encoded, hasValue := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if !hasValue || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("entry %d of OTEL_EXPORTER_OTLP_HEADERS is malformed; write name=value, and percent-encode the value", i+1)
		}
		header.Set(name, value)
	}
	return header, nil
}

func (v Variables) wantGzip() (bool, error) {
	compression := strings.ToLower(cmp.Or(v.exporter("COMPRESSION"), "none"))
	if compression != "gzip" && compression != "none" {
		return false, fmt.Errorf("OTEL_EXPORTER_OTLP_COMPRESSION is %.40q; set it to gzip or none", compression)
	}
	return compression == "gzip", nil
}

func (v Variables) timeout() (time.Duration, error) {
	text := cmp.Or(v.exporter("TIMEOUT"), "10000")
	milliseconds, err := strconv.ParseInt(text, 10, 32)
	if err != nil || milliseconds < 1 {
		return 0, fmt.Errorf("OTEL_EXPORTER_OTLP_TIMEOUT is %.40q; set it to a number of milliseconds above zero", text)
	}
	return time.Duration(milliseconds) * time.Millisecond, nil
}

func (v Variables) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := v.exporter("CERTIFICATE"); path != "" {
		pem, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("%w; check OTEL_EXPORTER_OTLP_CERTIFICATE", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate; set OTEL_EXPORTER_OTLP_CERTIFICATE to a PEM file", path)
		}
	}
	if path := v.exporter("CLIENT_CERTIFICATE"); path != "" {
		certificate, err := tls.LoadX509KeyPair(path, v.exporter("CLIENT_KEY"))
		if err != nil {
			return nil, fmt.Errorf("%w; check OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
