<resources>
  <string name="enabled">Enabled</string>
</resources>
