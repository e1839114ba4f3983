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

/// The uid to store an object under. A Job's generated labels hold its own.
pub fn uid(object: &Value) -> &str {
    let is_generated = object["kind"] == "Job" && object["spec"]["manualSelector"] != true;
    let label = object["spec"]["template"]["metadata"]["labels"]["controller-uid"].as_str();
    label.filter(|_| is_generated).unwrap_or("00000000-0000-4000-8000-000000000000")
}

/// Whether the server gives the object its status. A new Node keeps one that it is sent with.
pub fn has_new_status(sent: &Value, old: Option<&Value>) -> bool {
    old.is_none() && (sent["kind"] != "Node" || sent["status"].is_null())
}

/// Removes a new status, and the fields that Go writes as null.
pub fn remove(stored: &mut Value, has_new_status: bool) {
    if let Value::Object(fields) = stored {
        fields.retain(|name, field| !(field.is_null() || has_new_status && name == "status"));
        fields.values_mut().for_each(|field| remove(field, false));
    }
    stored.as_array_mut().into_iter().flatten().for_each(|item| remove(item, false));
}
