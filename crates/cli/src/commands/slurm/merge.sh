# shellcheck shell=bash disable=SC2154 # The lines above set the variables.
"$upto" merge "${reports[@]}" --output "$stem.json"
status=$?
# After any other status, the file may still be that of an earlier merge.
if [[ -d $receipts && $status == [013] ]]; then
    cp "$stem.json" "$receipts/merged"
fi
exit "$status"
