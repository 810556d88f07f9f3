//! Protocol buffer messages, read by field number.

pub(super) type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
enum Field<'b> {
    Number(u64),
    Bytes(&'b [u8]),
}

/// The fields of one message. A field that is absent has its default value.
#[derive(Default)]
pub(super) struct Message<'b>(Vec<(u32, Field<'b>)>);

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = 1 + bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off(..length)?.iter().rfold(0, |high, low| high << 7 | u64::from(low & 0x7f)))
}

/// Takes one field and its number from the front of `bytes`.
fn field<'b>(bytes: &mut &'b [u8]) -> Option<(u32, Field<'b>)> {
    let tag = varint(bytes)?;
    let fixed = |bytes: &[u8]| Field::Number(bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low)));
    let field = match tag & 7 {
        0 => Field::Number(varint(bytes)?),
        1 => fixed(bytes.split_off(..8)?),
        2 => {
            let length = varint(bytes)?.try_into().ok()?;
            Field::Bytes(bytes.split_off(..length)?)
        }
        5 => fixed(bytes.split_off(..4)?),
        _ => return None,
    };
    Some(((tag >> 3).try_into().ok()?, field))
}

impl<'b> Message<'b> {
    pub fn parse(mut bytes: &'b [u8]) -> Result<Self> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            fields.push(field(&mut bytes).ok_or("it is not a protocol buffer")?);
        }
        Ok(Self(fields))
    }

    fn fields(&self, number: u32) -> impl Iterator<Item = Field<'b>> {
        self.0.iter().filter(move |(own, _)| *own == number).map(|&(_, field)| field)
    }

    fn bytes(&self, number: u32) -> impl Iterator<Item = &'b [u8]> {
        self.fields(number).filter_map(|it| if let Field::Bytes(bytes) = it { Some(bytes) } else { None })
    }

    pub fn has(&self, number: u32) -> bool {
        self.fields(number).next().is_some()
    }

    /// The low 32 bits of an integer, or the bits of a float.
    pub fn number(&self, number: u32) -> u32 {
        if let Some(Field::Number(value)) = self.fields(number).last() { value as u32 } else { 0 }
    }

    pub fn text(&self, number: u32) -> String {
        String::from_utf8_lossy(self.bytes(number).last().unwrap_or_default()).into_owned()
    }

    pub fn child(&self, number: u32) -> Result<Self> {
        Self::parse(self.bytes(number).last().unwrap_or_default())
    }

    pub fn children(&self, number: u32) -> Result<Vec<Self>> {
        self.bytes(number).map(Self::parse).collect()
    }
}
