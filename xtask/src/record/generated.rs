//! What a server chooses by itself for a built-in object, and so no one can foresee.

use serde_json::Value;

/// Whether the reply has a name, a selector, an address or a port of the server's choice.
pub fn is_in_reply_to(sent: &Value, old: Option<&Value>) -> bool {
    let (spec, is_unset) =
        (&sent["spec"], |value: &Value| value.is_null() || *value == "" || *value == 0);
    let kind = sent["kind"].as_str().unwrap_or_default();
    is_unset(&sent["metadata"]["name"])
        || match kind {
            "Job" => old.is_none() && spec["manualSelector"] != true,
            "Service" if spec["type"] != "ExternalName" => {
                let has_node_ports = spec["type"] == "NodePort" || spec["type"] == "LoadBalancer";
                let mut ports = spec["ports"].as_array().into_iter().flatten();
                [&spec["clusterIP"], &spec["ipFamilies"][0]].into_iter().any(is_unset)
                    || has_node_ports && ports.any(|port| is_unset(&port["nodePort"]))
                    || spec["externalTrafficPolicy"] == "Local"
                        && is_unset(&spec["healthCheckNodePort"])
            }
            // The requester's name, and the answer to a review.
            _ => kind == "CertificateSigningRequest" || kind.ends_with("Review"),
        }
}

/// Removes the status of a new object, and the fields that Go writes as null.
pub fn remove(stored: &mut Value, is_create: bool) {
    if let Value::Object(fields) = stored {
        fields.retain(|name, field| !(field.is_null() || is_create && name == "status"));
        fields.values_mut().for_each(|field| remove(field, false));
    }
    stored.as_array_mut().into_iter().flatten().for_each(|item| remove(item, false));
}
