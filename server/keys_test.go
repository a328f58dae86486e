package server

import "testing"

func TestADEKUnderASharedKEKIsNeverReplaced(t *testing.T) {
	const dek = "/dek-registry/v1/keks/k/deks/s"
	c := caller{t: t, server: start(t, Config{})}
	c.must(`POST /dek-registry/v1/keks {"name":"k","kmsType":"local-kms","kmsKeyId":"id"}`,
		"POST "+dek+` {"encryptedKeyMaterial":"old"}`, `PUT /dek-registry/v1/keks/k {"shared":true}`)
	c.expect("POST "+dek+" {}", 409, "40971")
	c.expect("POST "+dek+"?rewrap=true {}", 500, "50070")
	c.expect("POST "+dek+` {"version":2}`, 500, "50070")
	c.must(`PUT /mode {"mode":"IMPORT"}`)
	c.expect("POST "+dek+`?rewrap=true {"encryptedKeyMaterial":"new"}`, 409, "40971")
	c.expect("GET "+dek, 200, `"old"`)
}
