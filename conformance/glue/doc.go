// Package glue tests `serve --glue-listen` with AWS's own clients: boto3 and the Java serializers.
// It also decodes their records, and migrates from moto.
// Its tests have the build tag "glue".
package glue
