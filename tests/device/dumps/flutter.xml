<!-- Flutter gives no id and no text. It joins the labels of a row or a tab into one description, and draws a dialog in
     the activity's own window, inside a barrier. -->
<app>
  <screen name="chats">
    <node desc="Chats"/>
    <node is="scrollable">
      <node is="clickable" desc="{name}&#10;Hello&#10;9:41" goes="chat"/>
      <node is="clickable" desc="{name}&#10;{n} new" goes="chat"/>
      <node is="clickable" desc="{name}&#10;{n} new" goes="chat"/>
    </node>
    <node is="clickable selected" desc="Chats&#10;Tab 1 of 2"/>
    <node is="clickable" desc="Profile&#10;Tab 2 of 2" goes="profile"/>
  </screen>
  <screen name="chat">
    <node class="widget.Button" is="clickable" desc="Back" goes="chats"/>
    <node desc="Conversation"/>
    <node class="widget.Button" is="clickable" desc="Mute" runs="mute"/>
    <node class="widget.Button" is="clickable" desc="Stickers" goes="offer"/>
  </screen>
  <screen name="offer">
    <node is="clickable fills" desc="Dismiss" goes="chat">
      <node>
        <node desc="Buy the pack"/>
        <node class="widget.Button" is="clickable" desc="Sure" runs="guarded"/>
        <node class="widget.Button" is="clickable" desc="Cancel" goes="chat"/>
      </node>
    </node>
  </screen>
  <screen name="profile">
    <node class="widget.ScrollView" is="scrollable">
      <node class="widget.EditText" is="clickable" hint="Name"/>
      <node class="widget.Button" is="clickable submits" desc="Save" runs="save"/>
      <node class="widget.Button" is="clickable" desc="Help"/>
    </node>
    <node is="clickable" desc="Chats&#10;Tab 1 of 2" goes="chats"/>
    <node is="clickable selected" desc="Profile&#10;Tab 2 of 2"/>
  </screen>
</app>
