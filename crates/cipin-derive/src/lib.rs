//! `#[derive(Writable)]`. Use it through `cipin-writable`, which documents it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, LitStr, Result, parse_macro_input, parse_quote,
};

/// Implements `Writable` for a struct, field by field, or for an enum, with its variant first.
#[proc_macro_derive(Writable, attributes(writable))]
pub fn derive_writable(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(parse_macro_input!(input))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// A struct, or one variant of an enum.
struct Shape<'a> {
    path: TokenStream,
    tag: Option<u8>,
    fields: &'a Fields,
}

fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message =
            "a Writable owns its data, because it is read back from bytes: use `Text` for `&str`";
        return Err(Error::new(lifetime.span(), message));
    }
    for parameter in input.generics.type_params_mut() {
        parameter
            .bounds
            .push(parse_quote!(::cipin_writable::Writable));
    }
    let name = &input.ident;
    let class = class(&input.attrs)?.unwrap_or_else(|| name.to_string());
    let shapes = shapes(&input)?;
    let (writes, hashes): (Vec<_>, Vec<_>) = shapes.iter().map(write_and_hash_arms).unzip();
    let values = shapes.iter().map(read_value);
    let read = if matches!(input.data, Data::Enum(_)) {
        let tags = shapes.iter().map(|shape| shape.tag);
        quote! {
            match <i8 as ::cipin_writable::Writable>::read(input)? as u8 {
                #(#tags => ::core::result::Result::Ok(#values),)*
                tag => ::core::result::Result::Err(::cipin_writable::Error::UnknownTag { tag, class: #class }),
            }
        }
    } else {
        quote!(::core::result::Result::Ok(#(#values)*))
    };
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #impl_generics ::cipin_writable::Writable for #name #type_generics #where_clause {
            const CLASS: &'static str = #class;

            #[inline]
            fn write(&self, out: &mut ::std::vec::Vec<u8>) {
                match self { #(#writes)* }
            }

            #[inline]
            fn read(input: &mut &[u8]) -> ::cipin_writable::Result<Self> {
                #read
            }

            fn hash_code(&self) -> i32 {
                match self { #(#hashes)* }
            }
        }
    })
}

fn class(attributes: &[Attribute]) -> Result<Option<String>> {
    let mut class = None;
    for attribute in attributes.iter().filter(|a| a.path().is_ident("writable")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("class") {
                return Err(
                    meta.error("the only setting is `#[writable(class = \"com.example.Name\")]`")
                );
            }
            class = Some(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    Ok(class)
}

fn refuse_settings(attributes: &[Attribute]) -> Result<()> {
    match attributes.iter().find(|a| a.path().is_ident("writable")) {
        Some(attribute) => Err(Error::new_spanned(
            attribute,
            "`#[writable]` belongs on the struct or enum itself",
        )),
        None => Ok(()),
    }
}

fn shapes(input: &DeriveInput) -> Result<Vec<Shape<'_>>> {
    let refuse = |message| Err(Error::new(input.ident.span(), message));
    let shapes = match &input.data {
        Data::Struct(data) => vec![Shape {
            path: quote!(Self),
            tag: None,
            fields: &data.fields,
        }],
        Data::Union(_) => return refuse("a union cannot be Writable: use an enum"),
        Data::Enum(data) if data.variants.is_empty() => {
            return refuse("a Writable enum needs at least one variant");
        }
        Data::Enum(data) if data.variants.len() > 256 => {
            return refuse("a Writable enum has at most 256 variants, because its tag is one byte");
        }
        Data::Enum(data) => {
            let mut shapes = Vec::new();
            for (tag, variant) in (0..=u8::MAX).zip(&data.variants) {
                refuse_settings(&variant.attrs)?;
                if let Some((_, value)) = &variant.discriminant {
                    return Err(Error::new_spanned(
                        value,
                        "a variant's tag is its position: remove this value",
                    ));
                }
                let name = &variant.ident;
                shapes.push(Shape {
                    path: quote!(Self::#name),
                    tag: Some(tag),
                    fields: &variant.fields,
                });
            }
            shapes
        }
    };
    shapes
        .iter()
        .flat_map(|shape| shape.fields)
        .try_for_each(|field| refuse_settings(&field.attrs))?;
    Ok(shapes)
}

/// Each field's type as a `Writable`, spanned so that the compiler blames the field that is not one.
fn field_types(fields: &Fields) -> Vec<TokenStream> {
    fields
        .iter()
        .map(|field| &field.ty)
        .map(|ty| quote_spanned!(ty.span()=> <#ty as ::cipin_writable::Writable>))
        .collect()
}

fn write_and_hash_arms(Shape { path, tag, fields }: &Shape) -> (TokenStream, TokenStream) {
    let members = fields.members();
    let names: Vec<_> = (0..fields.len())
        .map(|i| format_ident!("field{i}"))
        .collect();
    let types = field_types(fields);
    let pattern = quote!(#path { #(#members: #names),* });
    let (seed, tag) = (i32::from(tag.unwrap_or(0)), tag.iter());
    (
        quote!(#pattern => { #(out.push(#tag);)* #(#types::write(#names, out);)* }),
        quote!(#pattern => #seed #(.wrapping_mul(31).wrapping_add(#types::hash_code(#names)))*,),
    )
}

fn read_value(Shape { path, fields, .. }: &Shape) -> TokenStream {
    let (members, types) = (fields.members(), field_types(fields));
    quote!(#path { #(#members: #types::read(input)?),* })
}

#[cfg(test)]
mod tests {
    #[test]
    fn misuse_is_explained() {
        let cases = [
            ("union U { a: i32 }", "use an enum"),
            ("enum E {}", "at least one variant"),
            ("enum E { A = 3 }", "its position"),
            ("struct S<'a>(&'a str);", "owns its data"),
            ("#[writable(name = \"x\")] struct S;", "the only setting"),
            (
                "struct S(#[writable(class = \"x\")] i32);",
                "on the struct or enum itself",
            ),
        ];
        for (source, advice) in cases {
            let message = super::expand(syn::parse_str(source).unwrap())
                .unwrap_err()
                .to_string();
            assert!(message.contains(advice), "{source}: {message}");
        }
    }
}
