#!/bin/sh
# Plans, waits for a person, and applies that very plan. Run it in an initialised Terraform folder.
set -eu

terraform plan -input=false -out=saved.tfplan
# For the approver to read. Terraform hides sensitive values here, and not in its JSON.
terraform show -no-color saved.tfplan >plan.txt

exec holdpoint run --timeout 1h --attach plan.txt "$@" -- terraform apply -input=false saved.tfplan
